title: Twig 3.5
language: PHP
source: php-twig=3.5.1
build: |
  mkdir -p vendor; phpab -q -o src/autoload.php src; phpab -q --tolerant -o vendor/tests.php tests
  echo '<?php require "Psr/Container/autoload.php"; require "Symfony/Bridge/PhpUnit/autoload.php";
    require __DIR__ . "/../src/autoload.php"; require __DIR__ . "/tests.php";' >vendor/autoload.php
test: phpunit --no-configuration --bootstrap vendor/autoload.php --testdox --colors=never tests
results: phpunit
