title: Tornado 6.2
language: Python
folder: /usr/lib/python3/dist-packages/tornado
build: mkdir .t; mv ./* .t; mv .t tornado; touch README
test: ASYNC_TEST_TIMEOUT=60 /usr/bin/python3 -m tornado.test.runtests --verbose
results: unittest
