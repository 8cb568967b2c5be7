title: Composer 2.5, packages, JSON and settings
language: PHP
source: composer=2.5.5
build: make -f debian/rules override_dh_auto_build
test: >-
  for part in Package Json Config Downloader; do phpunit --include-path build/share/php --testdox
  --colors=never --exclude-group remote,slow,git tests/Composer/Test/$part; done
results: phpunit
