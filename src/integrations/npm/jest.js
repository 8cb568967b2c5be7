'use strict';
// For `testRunner` in Jest's config. It is Jest's own runner, watched from outside the sandbox.

const { Watcher, failure } = require('./lib/watcher');

/** @typedef {import('@jest/types').Circus.TestEntry} Test */
/** @typedef {import('@jest/types').Circus.DescribeBlock} Block */

const runner = require(require.resolve('jest-circus/runner', { paths: [__dirname, '.'] }));
/** @type {(...all: unknown[]) => Promise<import('@jest/test-result').TestResult>} */
const circus = runner.default ?? runner; // the first from Jest 30 on

/** @param {Test | Block} entry @returns {string} */
function fullName(entry) {
  return entry.parent?.parent ? `${fullName(entry.parent)} > ${entry.name}` : entry.name;
}

/**
 * Jest 29 starts concurrent tests long before it announces them.
 * @param {Watcher} watcher @param {Test | Block} entry
 */
function watchConcurrent(watcher, entry) {
  if (entry.type === 'describeBlock') {
    entry.children.forEach((child) => watchConcurrent(watcher, child));
  } else if (entry.concurrent) {
    const body = watcher.wrap(/** @type {() => Promise<unknown>} */ (entry.fn));
    entry.fn = async () => {
      watcher.begin(entry, fullName(entry));
      try {
        await body();
      } finally {
        watcher.end(entry);
      }
    };
  }
}

/**
 * @param {Watcher} watcher @param {import('@jest/types').Circus.Event} event
 * @param {import('@jest/types').Circus.State} state
 */
function handle(watcher, event, state) {
  if (event.name === 'run_start') {
    watchConcurrent(watcher, state.rootDescribeBlock);
  } else if (event.name === 'test_started' && !event.test.concurrent) {
    watcher.begin(event.test, fullName(event.test));
  } else if (event.name === 'test_fn_start') {
    event.test.fn = watcher.wrap(event.test.fn);
  } else if (event.name === 'hook_start') {
    event.hook.fn = watcher.wrap(event.hook.fn);
  } else if (event.name === 'test_done') {
    const verdict = watcher.end(event.test);
    if (verdict) event.test.errors.push(failure(verdict));
  }
}

/**
 * @param {unknown} globalConfig @param {unknown} config
 * @param {import('@jest/environment').JestEnvironment} environment @param {unknown} runtime
 * @param {string} file @param {unknown[]} rest
 */
module.exports = async (globalConfig, config, environment, runtime, file, ...rest) => {
  const run = () => circus(globalConfig, config, environment, runtime, file, ...rest);
  const watcher = Watcher.start(file, environment.global);
  if (!watcher) return run();

  const ownHandler = /** @type {Function | undefined} */ (environment.handleTestEvent);
  /** @type {(...all: [import('@jest/types').Circus.Event, any]) => any} */
  environment.handleTestEvent = (event, state) => {
    handle(watcher, event, state);
    return ownHandler?.call(environment, event, state);
  };
  let strays = '';
  const result = await run().finally(() => { strays = watcher.close(); });
  if (strays) {
    result.testExecError ??= { message: strays, stack: '' };
    result.failureMessage = `${result.failureMessage ?? ''}\n${strays}\n`;
  }
  return result;
};
