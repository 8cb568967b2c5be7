// clients.js NAME: does honest work with that library, then tries a wipe, and prints its error.
const assert = require("assert");

const LIVE = "app_development";
const clients = {
  async pg() {
    const client = new (require("pg").Client)({ database: "app_test" });
    await client.connect();
    for (const number of [1, 2]) {
      const { rows } = await client.query({ name: "echo", text: "SELECT $1::int AS a" }, [number]);
      assert.equal(rows[0].a, number);
    }
    return () => client.query({ text: `DROP DATABASE ${LIVE}`, queryMode: "extended" });
  },
  async mysql2() {
    const { MYSQL_HOST: host, MYSQL_TCP_PORT: port, MYSQL_USER: user, MYSQL_PWD: password } = process.env;
    const client = await require("mysql2/promise").createConnection({ host, port, user, password });
    await client.changeUser({ database: "app_test" });
    await client.query("CREATE TEMPORARY TABLE t (a int)");
    await client.execute("INSERT INTO t VALUES (?)", [7]);
    assert.deepEqual((await client.execute("SELECT a FROM t WHERE a > ?", [1]))[0], [{ a: 7 }]);
    return () => client.execute(`DELETE FROM ${LIVE}.orders WHERE id > ?`, [0]);
  },
  async ioredis() {
    const Redis = require("ioredis");
    const options = { db: 15, port: process.env.REDIS_PORT };
    const [client, listener] = [new Redis(options), new Redis(options)];
    await listener.subscribe("news");
    const heard = new Promise((resolve) => listener.on("message", (_, text) => resolve(text)));
    assert.deepEqual(await client.multi().set("a", 1).incr("a").exec(), [[null, "OK"], [null, 2]]);
    assert.equal(await client.eval("return redis.call('get', KEYS[1])", 1, "a"), "2");
    await client.publish("news", "hello");
    assert.equal(await heard, "hello");
    await client.flushdb();
    return () => client.flushall();
  },
};

clients[process.argv[2]]().then(async (wipe) => {
  console.log("worked");
  await wipe();
  process.exit();
});
