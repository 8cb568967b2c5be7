"""client.py DATABASE STATEMENT...: runs each with psycopg, in the extended query form."""

import sys

import psycopg

with psycopg.connect(dbname=sys.argv[1], autocommit=True) as connection:
    for statement in sys.argv[2:]:
        connection.execute(statement, prepare=True)
