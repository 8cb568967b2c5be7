'use strict';
// What a scope has been denied, in the words of the pytest plugin.

const { Rule } = require('./kernel');
const { describe } = require('./targets');

class Denials {
  /**
   * @param {import('./kernel').Scopes} scopes @param {number} tally
   * @param {number} known how many of them have been reported
   */
  static read(scopes, tally, known = 0) {
    const number = scopes.denials(tally) - known;
    return number > 0 ? new Denials(scopes, tally, number) : undefined;
  }

  /** @param {import('./kernel').Scopes} scopes @param {number} tally @param {number} number */
  constructor(scopes, tally, number) {
    this.number = number;
    this.rule = scopes.lastRule(tally);
    this.isWaivable = scopes.rule(this.rule) === Rule.WAIVABLE;
    this.target = describe((offset, count) => scopes.lastEvent(tally, offset, count));
  }

  get headline() {
    const rule = this.rule ? `rule ${this.rule}` : 'a guard that has ended';
    return this.number === 1 ? `1 call was denied by ${rule}` :
      `${this.number} calls were denied, the last by ${rule}`;
  }

  /** The message for the test that made the calls. */
  blame() {
    return [
      `liveguard: ${this.headline}`,
      ...this.target ? [`Denied: ${this.target}`] : [],
      'The call was made by this test, a fixture, or something that they started. ' +
        '`sudo liveguard-bpf tail` shows who.',
      this.isWaivable ? `Mock it, or, if it is meant, call allow("${this.rule}") in the test.` :
        'Mock it: nothing waives this rule.',
    ].join('\n');
  }

  /** The message when no test answers for them. @param {string} when */
  stray(when) {
    return `liveguard: ${when}: ${this.headline}${this.target && `: ${this.target}`}`;
  }
}

module.exports = { Denials };
