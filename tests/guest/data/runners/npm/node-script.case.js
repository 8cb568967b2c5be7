// The outer test gives the SCRIPT.
const { spawnSync } = require('node:child_process');
const { test } = require('node:test');

test('script runs', () => { spawnSync('/bin/sh', ['-c', process.env.SCRIPT]); });
test('script is over', () => {});
