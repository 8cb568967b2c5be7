title: Composer 2.5, all but the functional tests
language: PHP
source: composer=2.5.5
build: make -f debian/rules override_dh_auto_build
test: >-
  phpunit --include-path build/share/php --testdox --colors=never --exclude-group remote,slow,git
results: phpunit
