import { createRequire } from 'node:module';
import { afterEach, describe, test } from 'vitest';

const { alone, leftovers, signal, unowned } = createRequire(import.meta.url)('./cases.js');

alone(test);
describe('leftovers', () => leftovers(test, afterEach));
describe('group', () => {
  afterEach(() => signal());
  test('guilty in its last hook', () => {});
});
test.fails('guilty though expected to fail', () => {
  signal();
  throw new Error('expected');
});
test('guilty though skipped', ({ skip }) => {
  signal();
  skip();
});
let tries = 0;
test('guilty only at the first try', { retry: 1 }, () => {
  if (!tries++) signal();
});
unowned(test, (tests) => {
  Object.entries(tests).forEach(([name, body]) => test.concurrent(name, body));
});
