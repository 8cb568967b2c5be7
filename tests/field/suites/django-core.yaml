title: Django 3.2 on SQLite, templates, forms and files
language: Python
source: python-django=3.2.25
build: /usr/bin/python3 -m compileall -q django
test: >-
  DJANGO_ENGINE=sqlite3 PYTHONPATH=.:$FIELD /usr/bin/python3 tests/runtests.py -v2 --noinput
  --settings django_settings --parallel 1 template_tests utils_tests forms_tests file_storage files
  mail httpwrappers urlpatterns_reverse
results: unittest
