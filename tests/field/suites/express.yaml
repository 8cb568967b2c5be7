title: Express 4.18
language: Node
source: node-express=4.18.2
test: >-
  NODE_PATH=/usr/share/nodejs mocha -R tap --timeout 10000 --exit --require test/support/env test/
results: tap
