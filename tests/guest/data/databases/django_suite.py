"""django_suite.py BACKEND: a Django project in one file, whose settings name the live database."""

import os
import sys

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import TransactionTestCase


class Migrated(TransactionTestCase):
    def test_it_has_a_database_of_its_own(self):
        self.assertRegex(connection.settings_dict["NAME"], r"test_app_development_\d")
        self.assertIn("django_content_type", connection.introspection.table_names())


class MigratedToo(Migrated):
    pass


if __name__ == "__main__":
    login = {key: os.environ.get(f"MYSQL_{name}", "")
             for key, name in [("HOST", "HOST"), ("USER", "USER"), ("PASSWORD", "PWD")]}
    settings.configure(
        DATABASES={"default": {"ENGINE": f"django.db.backends.{sys.argv[1]}",
                               "NAME": "app_development", **login}},
        INSTALLED_APPS=["django.contrib.contenttypes"], SECRET_KEY="none")
    django.setup()
    call_command("test", "django_suite", interactive=False, parallel=2)
