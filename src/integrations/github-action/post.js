// The post step: detaches, writes the annotations and the job summary, and fails after a denial.
'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const liveguard = require('./liveguard');
const runner = require('./runner');
const watcher = require('./watcher');

const EXIT_DENIED = 122;
// GitHub shows ten annotations of a level for each step. One is kept for the verdict.
const ANNOTATIONS_MAX = 9;
const LOGGED_MAX = 200;

/** Returns whether the guard denied anything. It leaves the job's processes alone: later post
 * steps may need them, and the runner ends them after that.
 * @type {(binary: string, name: string) => boolean} */
function detach(binary, name) {
  const report = path.join(process.env.RUNNER_TEMP ?? os.tmpdir(), `${name}.md`);
  const args = ['detach', name, '--fail-on-denial'];
  let result = liveguard.attempt(binary, [...args, '--report', report]);
  const failed = () => result.status !== 0 && result.status !== EXIT_DENIED;

  // The guard must not outlive the job for want of a report.
  if (failed() && liveguard.guards(binary).some((guard) => guard.name === name)) {
    runner.annotate('warning', `There is no job summary: ${result.stderr.trim()}`);
    result = liveguard.attempt(binary, args);
  }
  if (failed()) throw new Error(result.stderr.trim());
  process.stdout.write(result.stderr);
  if (fs.existsSync(report)) runner.addSummary(fs.readFileSync(report, 'utf8'));
  return result.status === EXIT_DENIED;
}

/** A pytest label names its file, and GitHub then shows the annotation there.
 * @type {(lines: string[]) => Record<string, string>} */
function propertiesOf(lines) {
  const field = (pattern) => lines.map((line) => pattern.exec(line)?.[1]).find(Boolean);
  const rule = field(/^ {2}rule ([\w.-]+)/);
  const file = field(/^ {2}in (\w.*?)::/);
  return {
    ...(rule && { title: `liveguard: ${rule}` }),
    ...(file && fs.existsSync(file) && { file }),
  };
}

/** @type {(binary: string, name: string, denialLevel: string) => Promise<void>} */
async function showEvents(binary, name, denialLevel) {
  const levels = { denied: denialLevel, audited: 'warning', lost: 'warning' };
  const annotated = { error: 0, warning: 0 };
  let others = 0;

  for await (const lines of liveguard.events(binary, name)) {
    const level = levels[lines[0].split(' ')[0]];
    if (level && annotated[level]++ < ANNOTATIONS_MAX) {
      runner.annotate(level, lines.join('\n'), propertiesOf(lines));
    } else if (others++ < LOGGED_MAX) {
      console.log(`liveguard: ${lines.join('\n')}`);
    }
  }
  if (others > LOGGED_MAX) {
    console.log(`liveguard: ${others - LOGGED_MAX} more events are not shown`);
  }
}

/** @type {() => Promise<void>} */
async function post() {
  const binary = runner.state('binary');
  const name = runner.state('name');
  const failOnDenial = runner.state('failOnDenial') !== 'false';

  if (!name) return;
  const stands = liveguard.guards(binary).some((guard) => guard.name === name);
  const denied = stands && detach(binary, name);
  watcher.stop(Number(runner.state('watcher')), runner.state('watcherStarted'));
  // The relay has ended with the guard, and later post steps may need the engine.
  for (const [variable, value] of JSON.parse(runner.state('variables') || '[]')) {
    runner.exportVariable(variable, value);
  }
  if (!stands) {
    if (!runner.state('attached')) return;
    await showEvents(binary, name, 'error');
    throw new Error(`the guard ${name} was detached during the job, which then ran unguarded.`);
  }
  await showEvents(binary, name, failOnDenial ? 'error' : 'warning');
  if (denied && failOnDenial) {
    throw new Error('The guard denied something that this job tried. See the job summary.');
  }
}

runner.runStep(post);
