// Calls liveguard-bpf as root.
'use strict';

const { spawn, spawnSync } = require('node:child_process');
const readline = require('node:readline');

/** @type {(binary: string, args: string[]) => [string, string[]]} */
function asRoot(binary, args) {
  return process.geteuid() === 0 ? [binary, args] : ['sudo', ['-n', '--', binary, ...args]];
}

/** @type {(binary: string, args: string[]) => import('child_process').SpawnSyncReturns<string>} */
function attempt(binary, args) {
  const result = spawnSync(...asRoot(binary, args), { encoding: 'utf8', maxBuffer: Infinity });
  if (result.error) throw new Error(`cannot run ${binary} as root: ${result.error.message}`);
  return result;
}

/** Logs the program's messages and returns its output. Throws them if it fails.
 * @type {(binary: string, args: string[]) => string} */
function call(binary, args) {
  const { status, stdout, stderr } = attempt(binary, args);
  if (status !== 0) throw new Error(stderr.trim() || `liveguard-bpf ${args[0]} failed`);
  process.stdout.write(stderr);
  return stdout;
}

/** @type {(binary: string) => {name: string, cgroup: string}[]} */
function guards(binary) {
  return JSON.parse(call(binary, ['status', '--json'])).guards;
}

/** Yields a guard's events as `tail` words them: a headline, and then indented lines.
 * @type {(binary: string, name: string) => AsyncGenerator<string[]>} */
async function* events(binary, name) {
  const tail = spawn(...asRoot(binary, ['tail', name, '--no-follow']),
                     { stdio: ['ignore', 'pipe', 'inherit'] });
  let lines = [];
  for await (const line of readline.createInterface({ input: tail.stdout })) {
    if (line.startsWith(' ')) {
      lines.push(line);
      continue;
    }
    if (lines.length) yield lines;
    lines = [line.slice(line.indexOf(': ') + 2)];
  }
  if (lines.length) yield lines;
}

module.exports = { asRoot, attempt, call, events, guards };
