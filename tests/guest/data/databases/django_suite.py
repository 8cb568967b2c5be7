"""A Django project in one file, whose settings name the development database."""

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import TransactionTestCase


class Migrated(TransactionTestCase):
    def test_it_has_a_database_of_its_own(self):
        self.assertEqual(connection.settings_dict["NAME"], "test_app_development")
        self.assertIn("django_content_type", connection.introspection.table_names())


if __name__ == "__main__":
    settings.configure(
        DATABASES={"default": {"ENGINE": "django.db.backends.postgresql",
                               "NAME": "app_development"}},
        INSTALLED_APPS=["django.contrib.contenttypes"], SECRET_KEY="none")
    django.setup()
    call_command("test", "django_suite", interactive=False)
