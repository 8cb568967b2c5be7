const { fork } = require('node:child_process');
const { once } = require('node:events');
const { connect } = require('node:net');
const { afterEach, describe, test } = require('node:test');
const assert = require('node:assert');

const { alone, leftovers, signal, unowned } = require('./cases');

alone(test);
describe('leftovers', () => leftovers(test, afterEach));
test('guilty by its subtest', async (t) => {
  await t.test('innocent subtest', () => {});
  await t.test('guilty subtest', () => signal());
});
test('guilty in its last hook', (t) => t.after(() => signal()));
test('guilty of a send', () => new Promise((resolve) => {
  connect(process.env.PORT, '127.0.0.1').on('error', resolve).end('hello', resolve).unref();
}));
test('forks a plain child', async () => {
  const child = fork(require.resolve('./cases'), { silent: true });
  let output = '';
  child.stdout.on('data', (data) => { output += data; });
  await once(child, 'close');
  assert.equal(output, '');
});
unowned(test, (tests) => describe('group', { concurrency: true }, () => {
  Object.entries(tests).forEach(([name, body]) => test(name, body));
}));
