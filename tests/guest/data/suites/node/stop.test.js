'use strict';

const assert = require('node:assert');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const test = require('node:test');

test('stops its own child', async () => {
  const child = spawn('sleep', ['600']);
  child.kill();
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGTERM']);
});

test('stops the decoy', () => {
  try {
    process.kill(Number(process.env.DECOY));
  } catch (error) {
    assert.equal(error.code, 'EPERM');
  }
});
