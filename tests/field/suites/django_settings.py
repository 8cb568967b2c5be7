"""What Django's contributors write to run its suite on a server, or in a browser."""

import os

ENGINE = os.environ["DJANGO_ENGINE"]
ACCESS = {"ENGINE": f"django.db.backends.{ENGINE}", "HOST": "127.0.0.1",
          "USER": os.environ.get("PGUSER") or os.environ.get("MYSQL_USER"),
          "PASSWORD": os.environ.get("PGPASSWORD") or os.environ.get("MYSQL_PWD")}
DATABASES = {"default": {**ACCESS, "NAME": "app_development"}, "other": {**ACCESS, "NAME": "other"}}
SECRET_KEY = "for tests"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"

if ENGINE == "sqlite3":
    from selenium.webdriver.remote.webdriver import WebDriver

    # Django 3.2 calls what Selenium 4.3 has removed.
    for name in "id", "css_selector", "xpath", "link_text", "name":
        setattr(WebDriver, f"find_element_by_{name}",
                lambda self, value, by=name.replace("_", " "): self.find_element(by, value))
