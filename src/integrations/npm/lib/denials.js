'use strict';
// What a scope has been denied, in the words of the pytest plugin.

const { Rule } = require('./kernel');
const { describe } = require('./wording');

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
    const record = scopes.lastEvent(tally);
    const program = scopes.program(tally);
    // That takes a while, so it waits until the scope has been left and can gain no more denials.
    this.describe = () => scopes.apart(() => describe(record, program));
  }

  get headline() {
    const rule = this.rule ? `rule ${this.rule}` : 'a guard that has ended';
    return this.number === 1 ? `1 call was denied by ${rule}` :
      `${this.number} calls were denied, the last by ${rule}`;
  }

  /** The message for the test that made the calls. */
  blame() {
    const target = this.describe();
    return [
      `liveguard: ${this.headline}`,
      ...target ? [`Denied: ${target}`] : [],
      'The call was made by this test, a fixture, or something that they started. ' +
        '`sudo liveguard-bpf tail` shows who.',
      this.isWaivable ? `Mock it, or, if it is meant, call allow("${this.rule}") in the test.` :
        'Mock it: nothing waives this rule.',
    ].join('\n');
  }

  /** The message when no test answers for them. @param {string} when */
  stray(when) {
    const target = this.describe();
    return `liveguard: ${when}: ${this.headline}${target && `: ${target}`}`;
  }
}

module.exports = { Denials };
