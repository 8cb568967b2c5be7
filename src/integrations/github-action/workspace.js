// The workspace, and whether this job has checked out there yet.
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const machine = require('./machine');

const FOLDER = path.resolve(process.env.GITHUB_WORKSPACE ?? '.');
// Each takes room in the kernel.
const MADE_MAX = 100;

/** @type {(...names: string[]) => boolean} */
function has(...names) {
  return fs.existsSync(path.join(FOLDER, ...names));
}

/** The runner downloads a job's actions, and no others, before its first step.
 * @type {() => boolean} */
function jobUsesCheckoutAction() {
  const temp = process.env.RUNNER_TEMP;
  return Boolean(temp && fs.existsSync(path.join(temp, '../_actions/actions/checkout')));
}

/** @type {(...args: string[]) => string} */
function git(...args) {
  return spawnSync('git', args, { cwd: FOLDER, encoding: 'utf8', maxBuffer: Infinity }).stdout ?? '';
}

/** @type {(file: string) => boolean} */
function changedInThisJob(file) {
  const changed = fs.lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  return changed >= machine.startTime(process.ppid);
}

/** @type {() => boolean} */
function holdsAnotherCommit() {
  const wanted = process.env.GITHUB_SHA;
  return Boolean(wanted && git('rev-parse', 'HEAD').trim() !== wanted);
}

/** A runner that is kept between jobs keeps the last one's checkout, for this one to replace.
 * @type {() => boolean} */
function isLeftOver() {
  const files = ['HEAD', 'FETCH_HEAD', 'config'].map((name) => path.join(FOLDER, '.git', name));
  return has('.git', 'HEAD') && !files.some(changedInThisJob) &&
    (jobUsesCheckoutAction() || holdsAnotherCommit());
}

/** @type {() => boolean} */
function awaitsCheckout() {
  return has('.git') ? isLeftOver() : !has('.liveguard.yaml');
}

/** What the earlier steps have built or restored is the job's, and nobody's uncommitted work.
 * @type {() => string[]} */
function madeByEarlierSteps() {
  const list = (flag) => git('ls-files', '-z', flag, '--others', '--exclude-standard', '--directory')
    .split('\0').filter(Boolean).map((name) => path.join(FOLDER, name)).filter(changedInThisJob);
  const made = [...list('--modified'), ...list('--ignored')];
  const isLink = (file) => fs.lstatSync(file).isSymbolicLink();
  // An entry for a symlink would open its target.
  return made.length > MADE_MAX || made.some(isLink) ? [FOLDER] : made;
}

/** An input's path, for a program that may start elsewhere.
 * @type {(entry: string) => string} */
function resolve(entry) {
  return /^(\/|~|\$\{|\*\*\/)/.test(entry) ? entry : `${FOLDER}/${entry}`;
}

module.exports = { FOLDER, awaitsCheckout, has, madeByEarlierSteps, resolve };
