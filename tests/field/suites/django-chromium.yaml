title: Django 3.2 in headless Chromium
language: Python
source: python-django=3.2.25
build: /usr/bin/python3 -m compileall -q django
cpu: max
test: >-
  DJANGO_ENGINE=sqlite3 PYTHONPATH=.:$FIELD /usr/bin/python3 tests/runtests.py -v2 --noinput
  --settings django_settings --parallel 1 --selenium chrome --headless view_tests.tests.test_i18n
results: unittest
