const { alone, leftovers, signal } = require('./cases');

alone(test);
describe('leftovers', () => leftovers(test, afterEach));
describe('group', () => {
  afterEach(() => signal());
  test('guilty in its last hook', () => {});
});
test.failing('guilty though expected to fail', () => {
  signal();
  throw new Error('expected');
});
