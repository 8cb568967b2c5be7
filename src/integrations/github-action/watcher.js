// Ends the guard when the worker ends. A killed worker runs no post step, nor does a job that has
// cleaned this action out of its workspace, and the next job's checkout would then be refused.
'use strict';

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const liveguard = require('./liveguard');
const machine = require('./machine');

// The runner empties its temporary folder first, so the program may be left only as descriptor 3.
const SCRIPT = `worker=$1 binary=$2 name=$3; shift 3
until tail --pid="$worker" --sleep-interval=0.2 -f /dev/null; do sleep 1; done
[ -x "$binary" ] || binary=/proc/$$/fd/3
"$@" "$binary" detach "$name"`;

/** Returns the watcher's PID.
 * @type {(binary: string, name: string) => Promise<number>} */
async function start(binary, name) {
  const sudo = liveguard.asRoot(binary, []).flat().slice(0, -1);
  const words = [String(process.ppid), binary, name, ...sudo];
  const watcher = spawn('sh', ['-c', SCRIPT, 'liveguard', ...words], {
    cwd: '/',
    detached: true,
    // At a job's end, the runner kills whatever has its RUNNER_TRACKING_ID.
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'ignore', 'ignore', fs.openSync(binary, 'r')],
  });
  await once(watcher, 'spawn');
  watcher.unref();
  return Number(watcher.pid);
}

/** @type {(pid: number, started: string) => void} */
function stop(pid, started) {
  if (started && machine.findProcess(pid)?.started === started) process.kill(-pid, 'SIGKILL');
}

module.exports = { start, stop };
