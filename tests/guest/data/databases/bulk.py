"""Sends more than the socket takes at once, cancels a query, and then drops a database."""

import sys
import threading

import psycopg

with psycopg.connect(dbname="postgres", autocommit=True) as connection:
    size = connection.execute("SELECT length(%b)", [bytes(range(256)) * 20000]).fetchone()[0]
    connection.execute("SELECT '{}'".format("DROP DATABASE app_development;" * 20000))
    cancelled = threading.Event()

    def cancel():
        while not cancelled.wait(0.3):
            connection.cancel()

    canceller = threading.Thread(target=cancel)
    canceller.start()
    try:
        connection.execute("SELECT pg_sleep(200)")
    except psycopg.errors.QueryCanceled:
        cancelled.set()
        canceller.join()
        print(size, "cancelled", flush=True)
    connection.execute(f"DROP DATABASE {sys.argv[1]}")
