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

function gate() {
  let open;
  return Object.assign(new Promise((resolve) => { open = resolve; }), { open });
}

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

/** What the first test leaves behind acts while later ones run, and is not theirs. */
exports.leftovers = (test, afterEach) => {
  const later = { timer: gate(), promise: gate(), pool: gate(), hook: gate() };
  const done = Object.fromEntries(Object.keys(later).map((name) => [name, gate()]));
  const lets = (name) => {
    later[name].open();
    return done[name];
  };
  let isDue = false;
  let isFirst = true;

  afterEach(() => {
    if (isFirst) later.hook.then(() => signal()).then(done.hook.open);
    isFirst = false;
  });
  test('leaves callbacks', () => {
    const timer = setInterval(() => {
      if (!isDue) return;
      clearInterval(timer);
      signal();
      done.timer.open();
    }, 50);
    later.promise.then(() => spawnSync('sh', ['-c', `kill ${DECOY}`])).then(done.promise.open);
    later.pool.then(write).then(done.pool.open);
  });
  test('innocent while that timer acts', () => {
    isDue = true;
    return done.timer;
  });
  test('innocent while that hook acts', () => lets('hook'));
  test('innocent while that writes in the thread pool', () => lets('pool'));
  test('guilty once that promise has acted', async () => {
    await lets('promise');
    signal();
  });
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
