title: Django 3.2 on PostgreSQL, the ORM
language: Python
source: python-django=3.2.25
build: /usr/bin/python3 -m compileall -q django
servers: [postgres]
test: >-
  DJANGO_ENGINE=postgresql PYTHONPATH=.:$FIELD /usr/bin/python3 tests/runtests.py -v2 --noinput
  --settings django_settings --parallel 1 basic lookup aggregation transactions delete
  select_for_update multiple_database fixtures backends.postgresql
results: unittest
