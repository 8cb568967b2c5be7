'use strict';
// For `node --import liveguard-bpf/node --test`.

const { isMainThread } = require('node:worker_threads');

const { Watcher, failure } = require('./lib/watcher');

/** @typedef {import('node:test').TestContext} Context */

/** @param {Context} test */
const nameOf = (test) => String(Reflect.get(test, 'fullName') ?? test.name);

/** @param {Watcher} watcher */
function watch(watcher) {
  const { afterEach, beforeEach } = require('node:test');
  /** @type {Set<Context>} */
  const running = new Set();

  /** @param {Context} test */
  function end(test) {
    const verdict = running.delete(test) && watcher.end(test);
    if (verdict) process.exitCode = 1; // even for a test that is marked todo
    return verdict;
  }

  beforeEach((context) => {
    const test = /** @type {Context} */ (context);
    const above = [...running].filter((other) => nameOf(test).startsWith(`${nameOf(other)} > `));
    watcher.begin(test, nameOf(test), above.at(-1));
    running.add(test);
    // This comes even if the hook below does not, as after skip() or a hook that fails.
    test.signal.addEventListener('abort', () => {
      const verdict = end(test);
      if (verdict) watcher.note(`${nameOf(test)}: ${verdict}`);
    });
  });

  afterEach((context) => {
    const test = /** @type {Context} */ (context);
    // Added this late, it follows all the test's own hooks.
    test.after(() => {
      const verdict = end(test);
      if (!verdict) return;
      test.diagnostic(verdict); // a test shows only its first failure
      throw failure(verdict);
    });
  });

  process.on('exit', () => {
    const strays = watcher.close();
    if (!strays) return;
    console.error(strays);
    process.exitCode ||= 1;
  });
}

/** Or fork() would pass it on, and make a test run of any child. Node.js 24 has it twice. */
function dropOwnOption() {
  const { execArgv } = process;
  for (let at = execArgv.length - 1; at >= 0; at--) {
    if (!/(^|[=/])liveguard-bpf\/node(\.js)?$/.test(execArgv[at])) continue;
    if (execArgv[at].startsWith('-')) execArgv.splice(at, 1);
    else execArgv.splice(--at, 2);
  }
}

const startsOthers = process.execArgv.includes('--test') &&
  !/test-isolation[= ]none/.test(process.execArgv.join(' '));
const watcher = isMainThread && !startsOthers && Watcher.start(process.argv[1] ?? '', globalThis);

if (watcher) {
  dropOwnOption();
  watch(watcher);
}
