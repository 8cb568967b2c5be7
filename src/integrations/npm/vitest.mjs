// For `setupFiles` in Vitest's config.

import { setImmediate } from 'node:timers/promises';
import { afterAll, beforeEach, expect } from 'vitest';

import { Watcher, failure } from './lib/watcher.js';

const watcher = Watcher.start(expect.getState().testPath ?? '', globalThis);

/** @param {import('vitest').RunnerTask} task @returns {string} */
function fullName(task) {
  return task.suite ? `${fullName(task.suite)} > ${task.name}` : task.name;
}

// Hooks that end a test or a file run last to first, so these enclose all others.
if (watcher) {
  beforeEach(({ task, onTestFinished }) => {
    watcher.begin(task, fullName(task));
    // Vitest goes on from here to the other hooks and the body.
    watcher.adopt();
    onTestFinished(() => {
      const verdict = watcher.end(task);
      if (!verdict) return;
      // Neither test.fails() nor skip() may hide it.
      Object.assign(task, { fails: false });
      Object.assign(task.result ?? {}, { pending: false });
      throw failure(verdict);
    });
  });

  afterAll(async () => {
    const strays = watcher.close();
    if (!strays) return;
    // An unhandled error fails the run, and neither a test nor a file.
    void Promise.reject(failure(strays));
    await setImmediate();
  });
}
