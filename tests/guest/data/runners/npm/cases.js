// The same tests for each runner. A test whose name starts with "guilty" must fail, and no other.
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { writeFile } = require('node:fs/promises');

const { allow } = require('liveguard-bpf');

const { DECOY, PROTECTED, TOKEN } = process.env;

function signal(name = 'SIGTERM') {
  try {
    process.kill(Number(DECOY), name);
  } catch {
    // swallowed
  }
}

const write = () => writeFile(`${PROTECTED}/file`, 'x').catch(() => {});

exports.signal = signal;
exports.write = write;

exports.alone = (test) => {
  test('innocent first', () => {});
  test('guilty directly', () => signal());
  test('guilty by a child', () => {
    spawnSync('sh', ['-c', `kill ${DECOY}`]);
  });
  test('guilty in the thread pool', write);
  test('guilty and failing anyway', () => {
    process.kill(Number(DECOY), 'SIGTERM');
  });
  test(`guilty with ${TOKEN}`, () => signal());
  test('waives', () => {
    allow('signal-outside');
    signal('SIGUSR1');
    spawnSync('sh', ['-c', `kill -USR2 ${DECOY}`]);
  });
  test('guilty of another rule than it waives', () => {
    allow('path');
    signal();
  });
  test('innocent last', () => {});
};

/** Nothing here may fail, but the run must. */
exports.unowned = (test, together) => {
  let child;
  test('leaves a child', () => {
    allow('signal-outside');
    child = spawn('sh', ['-c', `read line; kill ${DECOY}`]);
  });
  test('innocent while that child acts', async () => {
    child.stdin.end();
    await once(child, 'close');
  });

  const gate = () => {
    let open;
    return Object.assign(new Promise((resolve) => { open = resolve; }), { open });
  };
  const [begun, done] = [gate(), gate()];
  together({
    'acts beside another': async () => {
      await begun;
      signal();
      done.open();
    },
    'innocent beside another': async () => {
      begun.open();
      await done;
    },
  });
};
