'use strict';
// Has liveguard-bpf put the kernel's record of a denial into words.

// Bound once, so that no test's mock can intrude.
const { spawnSync } = require('node:child_process');

const UNKNOWN = 'something that only the log can name, since liveguard-bpf cannot be run from here';

/**
 * @param {Buffer} record @param {string} program the path of the one that made the guard
 * @returns {string} empty if there is no whole record
 */
function describe(record, program) {
  if (!record.length) return '';
  for (const candidate of [program, 'liveguard-bpf'].filter(Boolean)) {
    // With no other variable, no rule about them can refuse it.
    const { error, stdout } = spawnSync(candidate, ['describe'], {
      input: record, env: { PATH: process.env.PATH }, encoding: 'utf8',
    });
    if (!error) return stdout.replace(/\n$/, '');
  }
  return UNKNOWN;
}

module.exports = { describe };
