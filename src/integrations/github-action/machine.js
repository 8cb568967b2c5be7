// Where this step runs, and which processes are the runner's.
'use strict';

const fs = require('node:fs');
const os = require('node:os');

const INITIAL_PID_NAMESPACE = 'pid:[4026531836]';
const MILLISECONDS_PER_TICK = 10;
const RUNNER_PROGRAMS = ['Runner.Listener', 'Runner.Worker'];

/** @typedef {{pid: number, name: string, parent: number, started: string}} Process */

/** @type {() => boolean} */
function inContainer() {
  return process.env.HOME === '/github/home' ||
    ['/.dockerenv', '/run/.containerenv'].some((file) => fs.existsSync(file)) ||
    fs.readlinkSync('/proc/self/ns/pid') !== INITIAL_PID_NAMESPACE;
}

/** Empty once the process is gone.
 * @type {(pid: number, file: string) => string} */
function readProc(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** @type {(pid: number) => string} */
function cgroupOf(pid) {
  return /^0::(.*)$/m.exec(readProc(pid, 'cgroup'))?.[1] ?? '';
}

/** @type {(pid: number) => Process | undefined} */
function findProcess(pid) {
  const [, name, rest] = /^\d+ \((.*)\) (.*)$/s.exec(readProc(pid, 'stat')) ?? [];
  const fields = rest?.split(' ');
  if (!fields || fields[0] === 'Z') return undefined;
  return { pid, name, parent: Number(fields[1]), started: fields[19] };
}

/** In milliseconds since 1970.
 * @type {(pid: number) => number} */
function startTime(pid) {
  const boot = Date.now() - os.uptime() * 1000;
  return boot + Number(findProcess(pid)?.started ?? 0) * MILLISECONDS_PER_TICK;
}

/** The worker comes first, and then the listener and whatever keeps that running.
 * @type {() => Process[]} */
function ancestors() {
  const found = [];
  let each = findProcess(process.ppid);
  while (each && each.pid > 1) {
    found.push(each);
    each = findProcess(each.parent);
  }
  return found;
}

/** Runners that were started from one shell share a cgroup, so not all are our ancestors.
 * @type {(cgroup: string) => number[]} */
function runnerPids(cgroup) {
  const named = fs.readdirSync('/proc').map(Number).filter(Boolean).filter(
    (pid) => RUNNER_PROGRAMS.includes(readProc(pid, 'comm').trim()) && cgroupOf(pid) === cgroup);
  return [...new Set([...ancestors().map(({ pid }) => pid), ...named])];
}

module.exports = { cgroupOf, findProcess, inContainer, runnerPids, startTime };
