title: Tornado 6.2, servers and processes
language: Python
folder: /usr/lib/python3/dist-packages/tornado
build: mkdir .t; mv ./* .t; mv .t tornado; touch README
test: >-
  ASYNC_TEST_TIMEOUT=60 /usr/bin/python3 -m tornado.test.runtests --verbose
  $(printf 'tornado.test.%s_test ' web httpserver process netutil tcpserver log options template
  httputil escape locale)
results: unittest
touches: it starts an interactive Python, which writes to your history
policy: "write: {allow: [~/.python_history]}"
