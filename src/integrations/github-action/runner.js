// How a step talks to the runner: inputs, state, outputs and workflow commands.
'use strict';

const crypto = require('node:crypto');
const fs = require('node:fs');

/** @type {(name: string) => string} */
function input(name) {
  return (process.env[`INPUT_${name.toUpperCase()}`] ?? '').trim();
}

/** @type {(name: string) => string[]} */
function listInput(name) {
  return input(name).split('\n').map((line) => line.trim()).filter(Boolean);
}

/** @type {(name: string, fallback: boolean) => boolean} */
function booleanInput(name, fallback) {
  const value = input(name).toLowerCase() || String(fallback);
  if (value !== 'true' && value !== 'false') {
    throw new Error(`the input ${name} must be true or false, not "${input(name)}"`);
  }
  return value === 'true';
}

/** @type {(variable: string, name: string, value: string) => void} */
function appendPair(variable, name, value) {
  const file = process.env[variable];
  const end = crypto.randomUUID();
  if (!file) throw new Error(`${variable} is not set: this script runs as a step of a GitHub job`);
  fs.appendFileSync(file, value.includes('\n') ? `${name}<<${end}\n${value}\n${end}\n`
                                               : `${name}=${value}\n`);
}

/** @type {(name: string, value: string) => void} */
function saveState(name, value) {
  appendPair('GITHUB_STATE', name, value);
}

/** @type {(name: string) => string} */
function state(name) {
  return process.env[`STATE_${name}`] ?? '';
}

/** @type {(name: string, value: string) => void} */
function setOutput(name, value) {
  if (process.env.GITHUB_OUTPUT) appendPair('GITHUB_OUTPUT', name, value);
}

/** @type {(name: string, value: string) => void} */
function exportVariable(name, value) {
  appendPair('GITHUB_ENV', name, value);
}

/** @type {(folder: string) => void} */
function addPath(folder) {
  if (process.env.GITHUB_PATH) fs.appendFileSync(process.env.GITHUB_PATH, `${folder}\n`);
}

/** @type {(markdown: string) => void} */
function addSummary(markdown) {
  if (process.env.GITHUB_STEP_SUMMARY) fs.appendFileSync(process.env.GITHUB_STEP_SUMMARY, markdown);
}

/** @type {(level: string, message: string, properties?: Record<string, string>) => void} */
function annotate(level, message, properties = {}) {
  const pairs = Object.entries({ title: 'liveguard', ...properties })
    .map(([key, value]) => `${key}=${value.replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  console.log(`::${level} ${pairs.join(',')}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

/** Runs a step, which fails with an annotation if it throws.
 * @type {(step: () => void | Promise<void>) => Promise<void>} */
async function runStep(step) {
  try {
    await step();
  } catch (error) {
    annotate('error', error instanceof Error ? error.message : String(error));
    process.exitCode = 1;
  }
}

module.exports = {
  addPath, addSummary, annotate, booleanInput, exportVariable, input, listInput, runStep,
  saveState, setOutput, state,
};
