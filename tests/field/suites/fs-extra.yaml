title: fs-extra 10.1
language: Node
source: node-fs-extra=10.1.0
test: >-
  NODE_PATH=/usr/share/nodejs mocha -R tap --timeout 10000
  $(grep -LE 'klaw-sync|at-least-node|read-dir-files' $(find lib -name '*.test.js' | sort))
results: tap
