// client.js DATABASE STATEMENT...: runs each with node-postgres, in the extended query form.
const { Client } = require("pg");

async function main(database, ...statements) {
  const client = new Client({ database });
  await client.connect();
  for (const text of statements) await client.query({ text, queryMode: "extended" });
  await client.end();
}

main(...process.argv.slice(2));
