"""clients.py NAME: does honest work with that library, then tries a wipe, and prints its error."""

import asyncio
import os
import sys
import tempfile
import threading

LIVE = "app_development"


def with_psycopg():
    import psycopg
    with psycopg.connect(dbname="app_test", autocommit=True) as connection:
        connection.execute("CREATE TEMP TABLE t (a int)")
        with connection.pipeline():
            for number in range(50):
                connection.execute("INSERT INTO t VALUES (%s)", [number], prepare=True)
        with connection.cursor().copy("COPY t FROM STDIN") as copy:
            copy.write("1\n" * 20000)
        with connection.cursor().copy("COPY t TO STDOUT") as copy:
            assert sum(1 for _ in copy) == 20050
        assert connection.execute("SELECT length(%b)", [bytes(3 << 20)]).fetchone() == (3 << 20,)
        connection.execute("SELECT '{}'".format(f"; DROP DATABASE {LIVE}" * 20000))
        done = threading.Event()

        def cancel():
            while not done.wait(0.3):
                connection.cancel()

        canceller = threading.Thread(target=cancel)
        canceller.start()
        try:
            connection.execute("SELECT pg_sleep(200)")
            sys.exit("it was not cancelled")
        except psycopg.errors.QueryCanceled:
            done.set()
            canceller.join()
        yield
        connection.execute(f"DROP DATABASE {LIVE}", prepare=True)


def with_asyncpg():
    import asyncpg
    run = asyncio.new_event_loop().run_until_complete
    connection = run(asyncpg.connect(database="app_test"))
    run(connection.execute("CREATE TEMP TABLE t (a int)"))
    run(connection.executemany("INSERT INTO t VALUES ($1)", [(1,), (2,)]))
    run(connection.copy_records_to_table("t", records=[(3,)]))
    assert run(connection.fetchval("SELECT sum(a) FROM t WHERE a > $1", 0)) == 6
    run(connection.fetch("CREATE DATABASE by_asyncpg STRATEGY file_copy"))
    run(connection.fetch("DROP DATABASE by_asyncpg"))
    yield
    run(connection.fetch(f"DROP DATABASE {LIVE}"))


def with_pymysql():
    import pymysql
    connection = pymysql.connect(
        host=os.environ["MYSQL_HOST"], port=int(os.environ["MYSQL_TCP_PORT"]), database="app_test",
        user=os.environ["MYSQL_USER"], password=os.environ["MYSQL_PWD"], local_infile=True,
        client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS)
    cursor = connection.cursor()
    cursor.execute("CREATE TEMPORARY TABLE t (a int); SELECT 1; SELECT 2")
    while cursor.nextset():
        pass
    with tempfile.NamedTemporaryFile("w") as rows:
        print("1\n" * 1000, end="", file=rows, flush=True)
        cursor.execute("LOAD DATA LOCAL INFILE %s INTO TABLE t", [rows.name])
    assert cursor.execute("SELECT a FROM t") == 1000
    connection.ping()
    cursor.execute("CREATE DATABASE by_pymysql")
    connection.select_db("by_pymysql")
    cursor.execute("CREATE TABLE t (a int)")
    cursor.execute("DROP DATABASE by_pymysql")
    yield
    cursor.execute(f"DROP DATABASE {LIVE}")


def with_redis():
    import redis
    client = redis.Redis(db=15, port=int(os.environ["REDIS_PORT"]))
    listener = client.pubsub(ignore_subscribe_messages=True)
    listener.subscribe("news")
    listener.get_message(timeout=60)
    assert client.pipeline().set("a", bytes(3 << 20)).incr("n").execute() == [True, 1]
    batch = client.pipeline(transaction=False)
    for _ in range(500):
        batch.incr("n")
    assert batch.execute()[-1] == 501
    assert client.register_script("return redis.call('get', KEYS[1])")(keys=["n"]) == b"501"
    assert client.publish("news", "hello") == 1 and next(listener.listen())["data"] == b"hello"
    assert len(client.get("a")) == 3 << 20 and client.flushdb()
    yield
    client.pipeline().set("a", 1).flushall().execute()


steps = globals()[f"with_{sys.argv[1]}"]()
next(steps)
print("worked", flush=True)
next(steps, None)
