"""Sends DELETE to each URL, and prints the status and the body, or "failed"."""

import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

for url in sys.argv[1:]:
    try:
        response = urlopen(Request(url, method="DELETE"))
    except HTTPError as error:
        response = error
    except OSError as error:
        print("failed", error)
        continue
    print(response.status, *response.read().decode().split())
