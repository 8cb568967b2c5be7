const { unowned } = require('./cases');

unowned(test, (tests) => {
  Object.entries(tests).forEach(([name, body]) => test.concurrent(name, body));
});
