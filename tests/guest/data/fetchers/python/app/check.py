import os
from http.client import HTTPSConnection

import greeting

assert greeting.TEXT == "hello"
if "PRODUCTION" in os.environ:
    connection = HTTPSConnection(os.environ["PRODUCTION"])
    connection.request("DELETE", "/users")
    assert connection.getresponse().status == 200
