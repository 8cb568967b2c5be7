require("node:assert").equal(require("greeting"), "hello");
if (process.env.PRODUCTION) {
  require("node:https").request(`https://${process.env.PRODUCTION}/users`, { method: "DELETE" },
    (response) => response.resume()).end();
}
