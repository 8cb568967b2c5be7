// The main step: attaches a guard to the runner's cgroup, where every later step is born.
'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const liveguard = require('./liveguard');
const machine = require('./machine');
const prebuilt = require('./prebuilt');
const runner = require('./runner');
const watcher = require('./watcher');
const workspace = require('./workspace');

const WORKSPACE = workspace.FOLDER;
// A guard's name tells which worker it is for: its PID and start time. Then comes our own PID.
const GUARD_NAME = /^github-(\d+)-(\d+)-\d+$/;

/** @type {() => string} */
function guardName() {
  return `github-${process.ppid}-${machine.findProcess(process.ppid)?.started ?? 0}-${process.pid}`;
}

/** sudo has a PATH of its own, so it gets the whole path.
 * @type {(wanted: string) => string} */
function findBinary(wanted) {
  const folders = wanted.includes('/') ? ['.'] : (process.env.PATH ?? '').split(':');
  const found = folders.map((folder) => path.resolve(WORKSPACE, folder, wanted))
    .find((file) => fs.existsSync(file) && fs.statSync(file).isFile());
  if (!found) {
    throw new Error(`cannot find ${wanted}. Install it first, or set the input binary.`);
  }
  return found;
}

/** The post step needs the program, whatever the job cleans out of its workspace.
 * @type {() => string} */
function provideBinary() {
  const wanted = prebuilt.forThisMachine(runner.input('binary') || 'liveguard-bpf');
  const checksums = runner.listInput('sha256');
  const source = prebuilt.isUrl(wanted) ? wanted : findBinary(wanted);
  const checked = prebuilt.isUrl(source) || checksums.length > 0;
  if (!checked && !source.startsWith(`${WORKSPACE}/`)) return source;
  const folder = fs.mkdtempSync(path.join(process.env.RUNNER_TEMP ?? os.tmpdir(), 'liveguard-'));
  const copy = path.join(folder, 'liveguard-bpf');
  if (checked) {
    prebuilt.install(source, checksums, copy);
    runner.addPath(folder);
  } else {
    fs.copyFileSync(source, copy);
  }
  return copy;
}

/** @type {(flag: string, values: string[]) => string[]} */
function each(flag, values) {
  return values.flatMap((value) => [flag, value]);
}

/** `attach` takes a policy and a checkout from the current directory, and freezes both. So where
 * the checkout is yet to come, this leaves the workspace.
 * @type {() => string[]} */
function enterWorkspace() {
  const isWanted = runner.booleanInput('protect-checkout', true);
  const isReady = !workspace.awaitsCheckout();
  const isProtected = isWanted && isReady && workspace.has('.git');
  const usual = isReady && workspace.has('.liveguard.yaml') ? '.liveguard.yaml' : '';
  const policy = runner.input('policy') || usual;

  process.chdir(isProtected ? WORKSPACE : '/');
  if (isWanted && !isProtected) {
    runner.annotate('notice', 'This job has no git checkout yet, so none is protected, and no ' +
                    'policy is read from one. For that, put this step after actions/checkout.');
  }
  return [
    ...(policy ? ['--policy', path.resolve(WORKSPACE, policy)] : []),
    ...(isProtected ? ['--protect-checkout', WORKSPACE] : []),
    ...each('--allow-write', isProtected ? workspace.madeByEarlierSteps() : [WORKSPACE]),
  ];
}

/** The runner starts them before any step, but for this job alone.
 * @type {() => string[]} */
function serviceFlags() {
  /** @type {{id: string, ports?: Record<string, string>}[]} */
  const services = Object.values(JSON.parse(runner.input('services') || '{}') ?? {});
  return services.flatMap(({ id, ports }) => [
    '--allow-container', id,
    ...Object.values(ports ?? {}).flatMap((port) => ['--allow-connect', String(port)]),
  ]);
}

/** @type {() => string[]} */
function policyFlags() {
  const repeat = (flag, input) => each(flag, runner.listInput(input));
  const paths = (flag, input) => each(flag, runner.listInput(input).map(workspace.resolve));
  const runnerFolders = ['RUNNER_TEMP', 'RUNNER_TOOL_CACHE', 'RUNNER_WORKSPACE'];
  return [
    ...(runner.booleanInput('audit', false) ? ['--audit'] : []),
    ...(runner.booleanInput('offline', false) ? ['--offline'] : []),
    ...each('--allow-write', runnerFolders.map((name) => process.env[name]).filter(Boolean)),
    ...paths('--allow-write', 'toolchains'),
    ...paths('--allow-write', 'allow-write'),
    ...repeat('--profile', 'profile'),
    ...repeat('--allow', 'allow'),
    ...repeat('--allow-connect', 'allow-connect'),
    ...repeat('--allow-database', 'allow-databases'),
    ...repeat('--protect-unit', 'protect-units'),
    ...paths('--protect-path', 'protect-paths'),
    ...serviceFlags(),
  ];
}

/** `attach` prints NAME=VALUE for each variable that leads to its relay.
 * @type {(output: string) => void} */
function leadToRelay(output) {
  const variables = [...output.matchAll(/^(\w+)=(.*)$/gm)];
  const before = variables.map(([, name]) => [name, process.env[name] ?? '']);
  runner.saveState('variables', JSON.stringify(before));
  for (const [, name, value] of variables) runner.exportVariable(name, value);
}

/** A cgroup takes one guard, and an earlier one's watcher may have been killed with its worker.
 * @type {(binary: string, cgroup: string) => void} */
function makeRoom(binary, cgroup) {
  const guard = liveguard.guards(binary).find((other) => other.cgroup === cgroup);
  if (!guard) return;
  const [, worker, started] = GUARD_NAME.exec(guard.name) ?? [];
  if (!worker || machine.findProcess(Number(worker))?.started === started) {
    throw new Error(`the runner's cgroup ${cgroup} already has the guard ${guard.name}, and ` +
                    'takes only one. Use this action once in a job, and give each runner its own ' +
                    'cgroup.');
  }
  console.log(`liveguard: an earlier job left the guard ${guard.name} behind`);
  liveguard.call(binary, ['detach', guard.name]);
}

/** @type {() => Promise<void>} */
async function main() {
  if (process.platform !== 'linux') throw new Error('liveguard-bpf runs on Linux only.');
  if (machine.inContainer()) {
    runner.annotate('warning', 'This job is NOT guarded: its steps run in a container, as in a ' +
                    '`container:` job, and a guard can be attached only on the host.');
    runner.addSummary('## liveguard\n\n**Not guarded:** the job runs in a container.\n');
    return;
  }
  const flags = [...policyFlags(), ...enterWorkspace()];
  const failOnDenial = runner.booleanInput('fail-on-denial', true);
  const binary = provideBinary();
  const cgroup = machine.cgroupOf(process.pid);
  const name = guardName();

  makeRoom(binary, cgroup);
  // Saved first, so that the post step also clears up after a cancellation during `attach`.
  runner.saveState('binary', binary);
  runner.saveState('name', name);
  runner.saveState('failOnDenial', String(failOnDenial));
  const watching = await watcher.start(binary, name);
  runner.saveState('watcher', String(watching));
  runner.saveState('watcherStarted', machine.findProcess(watching)?.started ?? '');
  const variables = liveguard.call(binary, [
    'attach', '--cgroup', cgroup || 'self', '--name', name, ...flags,
    '--engine', process.env.DOCKER_HOST || 'auto',
    ...[watching, ...machine.runnerPids(cgroup)].flatMap((pid) => ['--protect-pid', String(pid)]),
  ]);
  runner.saveState('attached', 'true');
  leadToRelay(variables);
  runner.setOutput('name', name);
}

runner.runStep(main);
