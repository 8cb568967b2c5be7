'use strict';

/** @type {import('./index').allow} */
exports.allow = (...rules) => {
  if (!rules.length || !rules.every((rule) => typeof rule === 'string' && rule)) {
    throw new TypeError('liveguard: allow() takes one or more rule ids, as in allow("deputy")');
  }
  // A runner may load this file anew in each test file's sandbox, so the watcher is a global.
  Reflect.get(globalThis, Symbol.for('liveguard.watcher'))?.allow(rules);
};
