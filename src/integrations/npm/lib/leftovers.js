'use strict';
// The guard sees threads, not timers. So this follows each callback back to the test that arranged
// it, and runs those of a finished test in a scope that no running test answers for.

const { AsyncResource, createHook, executionAsyncResource } = require('node:async_hooks');

// Bound once, so that no test's fake clock can intrude.
const { uptime } = process;

const POOL_REQUESTS = new Set(['FSREQCALLBACK', 'FSREQPROMISE', 'GETADDRINFOREQWRAP']);
// By then a request has made its call, or it never will.
const POOL_PATIENCE_SECONDS = 10;

/**
 * @typedef {{label: string, tests: object[]}} Owner with no test, it is the file
 * @typedef {import('./kernel').Scopes} Scopes
 * @typedef {object} Tests
 * @property {() => Owner} current
 * @property {(owner: Owner) => boolean} isOver
 */

/**
 * It outlasts a file, as timers do where files share a process.
 * @type {WeakMap<object, Owner | undefined>}
 */
const owners = new WeakMap();

class Leftovers {
  #thread;
  #process;
  #tests;
  #hook;
  /** The tests and hooks of node:test, each of which is a resource. */
  #bodies = new WeakSet();
  /** @type {WeakSet<Function>} */
  #wrappers = new WeakSet();
  /** @type {(Owner | undefined)[]} of the callbacks that are under way */
  #callers = [];
  /** @type {Map<number, {owner: Owner, since: number}>} */
  #requests = new Map();
  /** @type {{caller?: Owner, requester?: Owner}} those whom we have entered a scope for */
  #entered = {};
  /** @type {(() => void)[]} */
  #exits = [];

  /** @param {Scopes} thread @param {Scopes | undefined} process if ours @param {Tests} tests */
  constructor(thread, process, tests) {
    this.#thread = thread;
    this.#process = process;
    this.#tests = tests;
    this.#hook = createHook({
      init: (id, type, _trigger, resource) => this.#inherit(id, type, resource),
      before: (id) => {
        const resource = executionAsyncResource();
        if (this.#bodies.has(resource)) owners.set(resource, this.#currentTest());
        this.#requests.delete(id);
        this.#callers.push(owners.get(resource));
        this.#follow();
      },
      after: () => {
        this.#callers.pop();
        this.#follow();
      },
    }).enable();
  }

  /**
   * A test's body or hook, whose callbacks then belong to the test that runs when it is called.
   * @template {Function} Body @param {Body} body @returns {Body}
   */
  wrap(body) {
    if (typeof body !== 'function' || this.#wrappers.has(body)) return body;
    // A proxy, since runners look at a function's length, kind and properties.
    const wrapper = new Proxy(body, {
      apply: (target, self, values) => {
        const resource = new AsyncResource('liveguard');
        owners.set(resource, this.#currentTest());
        return resource.runInAsyncScope(() => Reflect.apply(target, self, values));
      },
    });
    this.#wrappers.add(wrapper);
    return wrapper;
  }

  /** Gives the rest of the current callback to the test that is running. */
  adopt() {
    if (this.#callers.length) this.#callers.splice(-1, 1, this.#currentTest());
    this.#follow();
  }

  /**
   * Leaves our scopes while `change` works on those of the tests.
   * @template Result @param {() => Result} change
   */
  aside(change) {
    this.#leave();
    try {
      return change();
    } finally {
      this.#follow();
    }
  }

  stop() {
    this.#hook.disable();
    this.#leave();
  }

  #currentTest() {
    const owner = this.#tests.current();
    return owner.tests.length ? owner : undefined;
  }

  /**
   * A server that a whole suite shares acts for the test that calls it. A timer acts for nobody.
   * @param {number} id @param {string} type @param {object} resource
   */
  #inherit(id, type, resource) {
    const owner = this.#callers.at(-1) ?? (type === 'Timeout' ? this.#tests.current() : undefined);
    if (type === 'Test') this.#bodies.add(resource);
    if (!owner) return;
    owners.set(resource, owner);
    if (!this.#process || !POOL_REQUESTS.has(type)) return;
    this.#requests.set(id, { owner, since: uptime() });
    this.#follow();
  }

  /** A finished test for which the thread pool is at work. */
  #requester() {
    for (const [id, { owner, since }] of this.#requests) {
      if (!this.#tests.isOver(owner)) continue;
      if (uptime() - since < POOL_PATIENCE_SECONDS) return owner;
      this.#requests.delete(id);
    }
    return undefined;
  }

  #follow() {
    const last = this.#callers.at(-1);
    const caller = last && this.#tests.isOver(last) ? last : undefined;
    const requester = this.#requester();
    if (caller === this.#entered.caller && requester === this.#entered.requester) return;
    this.#leave();
    this.#entered = { caller, requester };
    // The pool's threads cannot be told apart, so they all go; this one stays where it is.
    if (requester && this.#process) {
      if (this.#thread.enter('')) this.#exits.push(() => this.#thread.leave({ revokes: false }));
      this.#enterLate(this.#process, `${requester.label}, or a later test`);
    }
    if (caller) this.#enterLate(this.#thread, caller.label);
  }

  /** @param {Scopes} scopes @param {string} label */
  #enterLate(scopes, label) {
    if (scopes.enter(label, { isLate: true })) this.#exits.push(() => scopes.leave());
  }

  #leave() {
    while (this.#exits.length) this.#exits.pop()?.();
    this.#entered = {};
  }
}

module.exports = { Leftovers };
