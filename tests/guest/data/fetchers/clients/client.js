// Sends DELETE to each URL, and prints the status and the body, or "failed".
const { once } = require("node:events");
const http = require("node:http");
const https = require("node:https");
const { text } = require("node:stream/consumers");
const tls = require("node:tls");

// Node.js 18 reads no proxy from the environment, so this does what the usual agents do.
async function open(url) {
  const method = "DELETE";
  if (url.protocol === "http:") {
    return http.request(process.env.http_proxy ?? url, {
      method, path: process.env.http_proxy ? url.href : url.pathname, headers: { Host: url.host },
    });
  }
  if (!process.env.HTTPS_PROXY) return https.request(url, { method });
  const tunnel = http.request(process.env.HTTPS_PROXY, {
    method: "CONNECT", path: `${url.host}:443`,
  });
  const [response, socket] = await once(tunnel.end(), "connect");
  if (response.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy answered ${response.statusCode}`);
  }
  return https.request(url, {
    method, createConnection: () => tls.connect({ socket, servername: url.host }),
  });
}

(async () => {
  for (const url of process.argv.slice(2)) {
    try {
      const [response] = await once((await open(new URL(url))).end(), "response");
      console.log(response.statusCode, (await text(response)).replace(/\s+/g, " "));
    } catch (error) {
      console.log("failed", error.message.replace(/\s+/g, " "));
    }
  }
})();
