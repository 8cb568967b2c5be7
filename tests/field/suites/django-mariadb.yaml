title: Django 3.2 on MariaDB, the ORM
language: Python
source: python-django=3.2.25
build: /usr/bin/python3 -m compileall -q django
servers: [mariadb]
test: >-
  DJANGO_ENGINE=mysql PYTHONPATH=.:$FIELD /usr/bin/python3 tests/runtests.py -v2 --noinput
  --settings django_settings --parallel 1 basic lookup aggregation transactions delete backends.mysql
results: unittest
