require("node:https").get("https://assets.test/prebuilt", (response) =>
  response.pipe(require("node:fs").createWriteStream("prebuilt")));
