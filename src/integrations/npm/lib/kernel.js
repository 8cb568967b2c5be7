'use strict';
// The requests of docs/reference.md. Each is a symbolic link that the guard answers with an errno.

// Bound once, so that no test's mock can intrude.
const { symlinkSync, unlinkSync } = require('node:fs');
const { constants, tmpdir } = require('node:os');

const ANSWER = 2048;
const COUNT_BITS = 10;
const LABEL_MAX = 255;
const ALLOW_ALL = 2;
const REVOKE = 4;
const APART = 8;
const NO_GUARD = -constants.errno.ENOSYS;

const Op = {
  PING: 1, ENTER: 2, LEAVE: 3, DENIALS: 4, LAST_RULE: 5, RULE: 7, NESTING: 8, LAST_EVENT: 9,
  ALLOW: 10, PROGRAM: 12,
};
const Tally = { CURRENT: 1, LATE: 2, DIRECT: 3 };
const Rule = { UNKNOWN: 0, FIXED: 1, WAIVABLE: 2 };

/** The scopes of the calling thread, or those of its whole process. */
class Scopes {
  #link;
  #whose;

  /** @param {string} link @param {boolean} ofProcess */
  constructor(link, ofProcess) {
    this.#link = link;
    this.#whose = Number(ofProcess);
  }

  /** @returns {{thread: Scopes, process: Scopes} | undefined} nothing if no guard is active */
  static connect() {
    const name = `.liveguard-${process.pid}-${Math.random().toString(36).slice(2)}`;
    for (const folder of process.platform === 'linux' ? ['/dev/shm', '/tmp', tmpdir()] : []) {
      const thread = new Scopes(`${folder}/${name}`, false);
      const state = thread.#ask(Op.PING);
      if (state === NO_GUARD) break;
      if (state > 0) return { thread, process: new Scopes(thread.#link, true) };
    }
    return undefined;
  }

  /**
   * The denials of a late scope count as those of one that has been left.
   * @param {string} label @returns {boolean} whether there was room
   */
  enter(label, { isLate = false } = {}) {
    const bytes = new Uint8Array(LABEL_MAX);
    const text = label.replaceAll('\0', '\\x00');
    const { read } = new TextEncoder().encodeInto(text, bytes);
    return this.#ask(Op.ENTER, isLate ? REVOKE : 0, text.slice(0, read)) >= 0;
  }

  /** What was started in the scope stays there. If it `revokes`, that loses its waivers. */
  leave({ revokes = true } = {}) {
    this.#ask(Op.LEAVE, revokes ? REVOKE : 0);
  }

  /**
   * For our own calls, whose denial no test must answer for.
   * @template Result @param {() => Result} call
   */
  apart(call) {
    const thread = new Scopes(this.#link, false);
    const hasEntered = thread.#ask(Op.ENTER, APART, 'liveguard') >= 0;
    try {
      return call();
    } finally {
      if (hasEntered) thread.leave({ revokes: false });
    }
  }

  depth() {
    return Math.max(this.#ask(Op.NESTING), 0);
  }

  /** @param {string} rule @returns {boolean} whether there was room */
  allow(rule) {
    return this.#ask(Op.ALLOW, rule === 'all' ? ALLOW_ALL : 0, rule) !== -constants.errno.E2BIG;
  }

  /** @param {string} id @returns {number} one of Rule */
  rule(id) {
    return Math.max(this.#ask(Op.RULE, 0, id), 0);
  }

  /** @param {number} tally */
  denials(tally) {
    const part = (/** @type {number} */ index) =>
      Math.max(this.#ask(Op.DENIALS, tally, index), 0) << index * COUNT_BITS;
    for (;;) {
      const high = part(2) | part(1);
      const low = part(0);
      if (high === (part(2) | part(1))) return high | low;
    }
  }

  /** @param {number} tally */
  lastRule(tally) {
    return this.#read(Op.LAST_RULE, tally, 1).toString();
  }

  /** The record of the last denial, if the guard still has it. @param {number} tally */
  lastEvent(tally) {
    return this.#read(Op.LAST_EVENT, tally, 0);
  }

  /** The path of the liveguard-bpf that made the guard of that denial. @param {number} tally */
  program(tally) {
    return this.#read(Op.PROGRAM, tally, 1).toString();
  }

  /**
   * Reads until an answer is less than `least`.
   * @param {number} op @param {number} tally @param {number} least
   */
  #read(op, tally, least) {
    const bytes = [];
    for (let byte; (byte = this.#ask(op, tally, bytes.length)) >= least;) bytes.push(byte);
    return Buffer.from(bytes);
  }

  /**
   * @param {number} op @param {string | number} argument
   * @returns {number} the guard's answer, or a negative errno
   */
  #ask(op, flags = 0, argument = '') {
    try {
      symlinkSync(`/dev/null/liveguard/${this.#whose}/${op}/${flags}/${argument}`, this.#link);
      unlinkSync(this.#link);
      return NO_GUARD;
    } catch (error) {
      const { errno = -constants.errno.EINVAL } = /** @type {NodeJS.ErrnoException} */ (error);
      return -errno >= ANSWER ? -errno - ANSWER : errno;
    }
  }
}

module.exports = { Rule, Scopes, Tally };
