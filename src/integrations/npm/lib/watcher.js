'use strict';
// A scope for each test of one file, and an owner for each denial. It knows no runner.

const { relative } = require('node:path');
const { isMainThread } = require('node:worker_threads');

const { Denials } = require('./denials');
const { Rule, Scopes, Tally } = require('./kernel');
const { Leftovers } = require('./leftovers');

// Shorter values, such as "1" or "true", are in many titles by chance.
const SECRET_LENGTH_MIN = 8;
const OPEN = Symbol.for('liveguard.open');
const LEFT_RUNNING = 'in what an earlier test left running';
const UNKNOWN = 'so the culprit cannot be known';

/**
 * A scope that has been entered. It has one test, unless it is crowded.
 * @typedef {object} Frame
 * @property {string} label
 * @property {Set<object>} tests those that still run
 * @property {boolean} isCrowded
 * @property {boolean} hasScope
 * @property {number} reported denials that a scope inside it has answered for
 */

class Watcher {
  #file;
  /** @type {Scopes} */
  #scopes;
  /** @type {Scopes | undefined} */
  #pool;
  #poolDenials = 0;
  #leftovers;
  #secrets = Object.values(process.env).map(String).filter(
    (value) => value.length >= SECRET_LENGTH_MIN).sort((a, b) => b.length - a.length);
  /** @type {Frame[]} */
  #frames = [];
  /** @type {WeakMap<object, string>} */
  #verdicts = new WeakMap();
  /** @type {string[]} */
  #strays = [];

  /**
   * @param {string} file @param {object} sandbox the global object of its tests
   * @returns {Watcher | undefined} nothing if no guard is active
   */
  static start(file, sandbox) {
    // Vitest runs no hook to end a file whose tests are all skipped.
    Reflect.get(process, OPEN)?.close();
    const scopes = Scopes.connect();
    const watcher = scopes && new Watcher(relative('', file), scopes);
    if (watcher) Reflect.set(sandbox, Symbol.for('liveguard.watcher'), watcher);
    return watcher;
  }

  /** @param {string} file @param {{thread: Scopes, process: Scopes}} scopes */
  constructor(file, scopes) {
    this.#file = file;
    this.#scopes = isMainThread ? scopes.process : scopes.thread;
    // Worker threads each run a file, and share the pool that makes asynchronous calls for them.
    if (!isMainThread) {
      this.#pool = scopes.process;
      if (!this.#pool.depth()) this.#pool.enter('');
      this.#poolDenials = this.#pool.denials(Tally.DIRECT);
    }
    if (!this.#scopes.enter(file)) {
      throw new Error('liveguard: cannot enter a scope: too many are nested, or the table is full');
    }
    Reflect.set(process, OPEN, this);
    this.#leftovers = new Leftovers(scopes.thread, isMainThread ? scopes.process : undefined, {
      current: () => {
        const frame = this.#frames.at(-1);
        return { label: frame?.label ?? file, tests: [...frame?.tests ?? []] };
      },
      isOver: ({ tests }) => (tests.length > 0 || this.#frames.length > 0) &&
        !tests.some((test) => this.#frames.some((frame) => frame.tests.has(test))),
    });
  }

  /**
   * For each test's body and hook, so that what they leave behind is known as theirs.
   * @template {Function} Body @param {Body} body
   */
  wrap(body) {
    return this.#leftovers.wrap(body);
  }

  /** The same for all that follows from the current callback. */
  adopt() {
    this.#leftovers.adopt();
  }

  /** @param {object} test @param {string} name @param {object} [parent] the test that runs it */
  begin(test, name, parent) {
    this.#leftovers.aside(() => this.#admit(test, name, parent));
  }

  /** @param {object} test @param {string} name @param {object} [parent] */
  #admit(test, name, parent) {
    const depth = this.#frames.findIndex((frame) => parent && frame.tests.has(parent)) + 1;
    if (depth === this.#frames.length && !this.#frames.at(-1)?.isCrowded) {
      const title = this.#secrets.reduce((text, secret) => text.replaceAll(secret, '…'), name);
      this.#push(`${this.#file} > ${title}`, [test], false);
      return;
    }
    // Others are running. They keep what they have done so far, and from now on share one scope.
    const tests = [test];
    while (this.#frames.length > depth || this.#frames.at(-1)?.isCrowded) {
      const crowd = this.#frames.at(-1);
      if (crowd?.isCrowded && this.#frames.length <= depth + 1) {
        tests.forEach((each) => crowd.tests.add(each));
        return;
      }
      tests.push(...this.#pop());
    }
    this.#push(`${this.#file} (tests side by side)`, tests, true);
  }

  /**
   * @param {object} test
   * @returns {string | undefined} why it fails. That stands, however often it is tried again.
   */
  end(test) {
    const depth = this.#frames.findIndex((frame) => frame.tests.has(test));
    const frame = this.#frames[depth];
    this.#leftovers.aside(() => {
      if (frame && frame.tests.size > 1) frame.tests.delete(test);
      else while (frame && this.#frames.length > depth) this.#pop();
    });
    return this.#verdicts.get(test);
  }

  /** @param {string[]} rules */
  allow(rules) {
    if (this.#frames.at(-1)?.isCrowded) {
      throw new Error('liveguard: a test that runs beside others cannot waive a rule, since ' +
                      'they would all get the waiver. Run it alone.');
    }
    for (const rule of this.#frames.at(-1)?.hasScope === false ? [] : rules) {
      const kind = rule === 'all' ? Rule.WAIVABLE : this.#scopes.rule(rule);
      // Only a warning, because the same suite may run under several policies.
      if (kind === Rule.UNKNOWN) process.emitWarning(`liveguard: the guard has no rule "${rule}"`);
      if (kind === Rule.FIXED) {
        process.emitWarning(`liveguard: the rule ${rule} is not waivable, and stays in force`);
      }
      if (!this.#leftovers.aside(() => this.#scopes.allow(rule))) {
        throw new Error('liveguard: a test can waive at most 16 rules');
      }
    }
  }

  /** For a denial that the runner will not let a test fail for. @param {string} message */
  note(message) {
    this.#strays.push(message);
  }

  /** @returns {string} the denials that no test answers for, if any */
  close() {
    Reflect.deleteProperty(process, OPEN);
    this.#leftovers.stop();
    while (this.#frames.length) this.#pop();
    this.#noteStray(Denials.read(this.#scopes, Tally.DIRECT), 'outside any test');
    this.#noteStray(Denials.read(this.#scopes, Tally.LATE), LEFT_RUNNING);
    this.#noteStray(this.#pool && Denials.read(this.#pool, Tally.DIRECT, this.#poolDenials),
                    `in a thread that several files share, ${UNKNOWN}`);
    this.#scopes.leave();
    return this.#strays.join('\n');
  }

  /** @param {string} label @param {object[]} tests @param {boolean} isCrowded */
  #push(label, tests, isCrowded) {
    const hasScope = this.#scopes.enter(label);
    this.#frames.push({ label, tests: new Set(tests), isCrowded, hasScope, reported: 0 });
  }

  /** Leaves the innermost scope, and settles who answers for it. Returns its tests. */
  #pop() {
    const frame = /** @type {Frame} */ (this.#frames.pop());
    if (!frame.hasScope) return frame.tests;
    const denials = Denials.read(this.#scopes, Tally.CURRENT, frame.reported);
    const late = Denials.read(this.#scopes, Tally.LATE);
    this.#scopes.leave();
    this.#noteStray(late, LEFT_RUNNING);
    for (const outer of this.#frames) outer.reported += (denials?.number ?? 0) + (late?.number ?? 0);
    if (!denials) return frame.tests;
    if (frame.isCrowded) this.#noteStray(denials, `while tests ran side by side, ${UNKNOWN}`);
    else for (const test of frame.tests) this.#verdicts.set(test, denials.blame());
    return frame.tests;
  }

  /** @param {Denials | undefined} denials @param {string} when */
  #noteStray(denials, when) {
    if (denials) this.note(denials.stray(`${this.#file}, ${when}`));
  }
}

/** An error whose stack would show only this package. @param {string} message */
function failure(message) {
  return Object.assign(new Error(message), { stack: `Error: ${message}` });
}

module.exports = { Watcher, failure };
