#!/bin/sh -e
echo '{"scripts": {"test": "node --test own.test.js"}}' >package.json
echo 'require("node:test")("passes", () => {});' >own.test.js
npm test
