"""Counts the instructions that a guard adds.

bench.py BUILD PART   measures one part, in `guest -i`
bench.py --parts      lists them
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, nullcontext
from pathlib import Path

import workloads

WORK = Path("/bench")
TOOLS = Path("/bench-tools")
CGROUPS = Path("/sys/fs/cgroup")
BPF_STATS = Path("/proc/sys/kernel/bpf_stats_enabled")
GUARD = str(TOOLS / "liveguard-bpf")
OPERATIONS = str(TOOLS / "operations")
RUN = [GUARD, "run", "--profile", "strict", "--"]
CALLS = ["kill", "open-read=6", "open-write=6", "spawn", "create=6", "write=6", "send",
         "send-alone", "tcp-send", "connect"]
DEPTHS = [*(f"open-write={depth}" for depth in (2, 16, 64)), "nest=5000", "unnest=5000"]
ARGUMENTS = [f"spawn={kibibytes}" for kibibytes in (4, 16, 64)]
PARTS = ["calls", "creating", "depth", "arguments", "startup", "copies", "copies_scale", "memory",
         "suites", "service", "scale"]
STATE = WORK / "state"
DATA = """for d in $(seq {}); do mkdir -p data/$d
    for f in $(seq 100); do echo $d $f >data/$d/$f; done; done"""
# No compiler runs, so that the guard's part stands out.
BUILD = """for d in $(seq 20); do mkdir -p {0}/$d
    for f in $(seq 500); do echo $d $f >{0}/$d/$f.{1}; done; done"""
PROCESSES = 5
REQUESTS = 2000
# Each side runs until it has to wait, so requests are batched the same way every time.
TAKING_TURNS = ["chrt", "--fifo", "1"]


def output(*argv):
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{argv[:8]} exited {done.returncode}: {done.stdout}{done.stderr}")
    return done.stdout


def costs(prefix, *words):
    """The median of several processes: where one's memory happens to lie shifts all its batches."""
    runs = [dict(map(str.split, output(*prefix, OPERATIONS, *words).splitlines()))
            for _ in range(PROCESSES)]
    return {name: statistics.median(int(run[name]) for run in runs) for name in runs[0]}


def print_table(title, header, rows):
    print(f"\n| {' | '.join([title, *header])} |\n|{'---|' * (len(header) + 1)}")
    for row in rows:
        cells = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def added(cost, base):
    return f"{cost - base:+,}" + (f" ({cost / base - 1:.2%})" if base > 100_000 else "")


def print_costs(title, base, columns):
    print_table(title, ["no guard", *columns],
                ([name, cost, *(added(column[name], cost) for column in columns.values())]
                 for name, cost in base.items()))


def attach(name, profile="strict"):
    (CGROUPS / name).mkdir(exist_ok=True)
    output(GUARD, "attach", "--profile", profile, "--cgroup", CGROUPS / name, "--name", name)


def bpf_objects(kind):
    return json.loads(output("bpftool", "-j", kind, "show"))


@contextmanager
def loaded(profile="strict"):
    attach("sentinel", profile)
    yield
    output(GUARD, "detach", "--all")


def await_detached():
    while bpf_objects("link"):
        time.sleep(5)


def busy_and_elapsed(argv):
    """A sleeping guest's clock runs on, so take the CPU time of a cgroup around the command."""
    meter = CGROUPS / "meter"
    meter.mkdir(exist_ok=True)
    (meter / "cgroup.procs").write_text("0")

    def busy():
        return int((meter / "cpu.stat").read_text().split()[1]) * 1000 - time.process_time_ns()

    before = busy(), time.monotonic_ns()
    output(*argv)
    return busy() - before[0], time.monotonic_ns() - before[1]


def in_cgroup(name):
    """The prefix that starts a command in a cgroup with no guard."""
    (CGROUPS / name).mkdir(exist_ok=True)
    return ["sh", "-c", f'echo 0 >{CGROUPS}/{name}/cgroup.procs; exec "$@"', "sh"]


def has_landlock_scopes():
    return subprocess.run([OPERATIONS, "--landlock"], capture_output=True).returncode == 0


def calls():
    base = costs([], *CALLS)
    peers = {"Landlock": "--landlock", "Landlock as a fence": "--landlock-fence"}
    peer = {title: costs([], flag, *CALLS) for title, flag in peers.items()
            if has_landlock_scopes()}
    peer["a cgroup alone"] = costs(in_cgroup("bare"), *CALLS)
    with loaded():
        print_costs("Call", base,
                    {"bystander": costs([], *CALLS), "in the job": costs(RUN, *CALLS), **peer})


def creating():
    """Where the keeper has no watch."""
    output("sh", "-ec", "echo build >.gitignore; mkdir build")
    for place in "/var/tmp", "build":
        there = ["env", "-C", place]
        base = costs(there, "create=6")
        peer = {flag: costs(there, flag, "create=6") for flag in ("--landlock", "--landlock-fence")}
        with loaded():
            print_costs(place, base, {"bystander": costs(there, "create=6"),
                                      "in the job": costs([*RUN, *there], "create=6"), **peer})


def depth():
    base = costs([], *DEPTHS)
    with loaded():
        print_costs("Directories", base, {"in the job": costs(RUN, *DEPTHS)})


def arguments():
    """The hermes profile has a rule for which every byte must be read."""
    base = costs([], *ARGUMENTS)
    with loaded():
        print_costs("KiB of arguments", base, {
            "in the job": costs([GUARD, "run", "--profile", "hermes", "--"], *ARGUMENTS)})


def start_and_whole(prefix):
    """Until the command runs, and until all has ended."""
    meter = CGROUPS / "meter/cpu.stat"

    def busy(stat):
        return int(stat.split()[1]) * 1000 - time.process_time_ns()

    before = busy(meter.read_text())
    return busy(output(*prefix, "cat", meter)) - before, busy(meter.read_text()) - before


@contextmanager
def members_service():
    """Gives the prefix of a member's `run`. The service lies in our cgroup, and so is counted."""
    socket = Path("/run/liveguard-bpf.sock")
    output("sh", "-ec", "groupadd liveguard; useradd -m -G liveguard member; chown -R member .")
    service = subprocess.Popen(["systemd-socket-activate", "-l", socket, GUARD, "serve"],
                               stderr=subprocess.DEVNULL)
    time.sleep(5)
    socket.chmod(0o666)
    prefix = ["setpriv", "--reuid=member", "--regid=member", "--clear-groups", "env", "-i",
              "PATH=/usr/bin", *RUN]
    output(*prefix, "true")
    yield prefix
    service.terminate()


def startup():
    busy_and_elapsed([*RUN, OPERATIONS])
    output(GUARD, "detach", "--all")
    rows = {}

    def measure(title, prefix, pause=60):
        time.sleep(pause)
        rows[title] = start_and_whole(prefix)

    measure("the first since boot", RUN)
    measure("a minute after the last", RUN)
    measure("at once after the last", RUN, 0)
    with members_service() as run:
        measure("a minute after the last, through the service", run)
        with loaded():
            measure("beside another, through the service", run)
            output("chown", "-R", "root", ".")
            measure("beside another", RUN)
    sandbox = ["bwrap", "--ro-bind", "/", "/", "--bind", ".", WORK, "--dev", "/dev",
               "--unshare-all"]
    output(*sandbox, "true")
    measure("bubblewrap", sandbox)
    print_table("run, millions", ["until the command runs", "in all"],
                [[title, *(round(figure / 1e6) for figure in figures)]
                 for title, figures in rows.items()])


def kernel_kib():
    return sum(each["bytes_memlock"] for each in bpf_objects("map") + bpf_objects("prog")) >> 10


def process_figures(pid):
    fields = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(fields["VmRSS"].split()[0]), int(fields["voluntary_ctxt_switches"])


def family(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(member for child in children for member in family(child))]


@contextmanager
def quiet_job():
    """Prints what the processes of its `run` take."""
    with subprocess.Popen([*RUN, "sh", "-c", "echo; exec cat"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        time.sleep(2)
        quiet = {pid: process_figures(pid) for pid in family(run.pid)}
        time.sleep(10)
        print_table("Process", ["RSS, KiB", "wake-ups in 10 quiet seconds"],
                    ([Path(f"/proc/{pid}/comm").read_text().strip(), size,
                      process_figures(pid)[1] - wakes] for pid, (size, wakes) in quiet.items()))
        yield


def print_millions(rows):
    print_table("Millions", ["instructions"], ([title, round(busy_and_elapsed(argv)[0] / 1e6)]
                                               for title, argv in rows.items()))


def copies():
    """200,000 tracked files beside an ignored node_modules. 2,000 are modified, new or data."""
    output("sh", "-ec", f"""seq 200 | xargs mkdir
        for d in *; do seq -f $d/%g 1000; done | xargs touch -d 2020-01-01
        printf '%s\\n' node_modules data out '*.o' >.gitignore
        git add .; git -c user.name=bench -c user.email=bench@example.invalid commit -qm all
        seq -f node_modules/%g 20 | xargs mkdir -p
        for d in node_modules/*; do seq -f $d/%g 1000; done | xargs touch
        for d in $(seq 100); do for f in $(seq 5); do
            echo $d $f >$d/$f; echo new $d $f >$d/new$f; done; done
        {DATA.format(10)}; sleep 2; git status""")
    with loaded():
        print_millions({"git status": ["git", "status"], "the first run": [*RUN, OPERATIONS],
                        "the second run": [*RUN, OPERATIONS]})
        with quiet_job():
            pass
        start = busy_and_elapsed([*RUN, "sh", "-c", ":"])[0]
        rows = []
        for place, suffix in ("build", "js"), ("out", "js"), (".", "o"):
            spent = []
            for prefix in [], RUN:
                spent.append(
                    busy_and_elapsed([*prefix, "sh", "-ec",
                                      BUILD.format(place, suffix)])[0])
                output("sh", "-c", "rm -rf build out [0-9]*/*.o")
            rows.append([f"{place}/*/*.{suffix}", round((spent[1] - start - spent[0]) / 10_000)])
        print_table("A build of 10,000 files", ["added for each"], rows)


def copies_scale():
    with loaded():
        for folders in 0, 20, 200:
            output("sh", "-ec", f"echo data >.gitignore; rm -rf {STATE}/*; "
                   f"{DATA.format(folders)}; sleep 2")
            print_millions({f"{folders * 100:,} files to keep, the {number} run": [*RUN, OPERATIONS]
                            for number in ("first", "second")})


def memory():
    before = kernel_kib()
    with quiet_job():
        one = kernel_kib()
        for number in range(8):
            attach(f"further-{number}")
        print_table("Kernel memory", ["KiB"],
                    [["one guard", one - before], ["each further", (kernel_kib() - one) // 8]])


def in_turns(sides, measure):
    """The median for each side, a profile to load or None and an argument for `measure`.

    The sides take turns, since the guest drifts by as much as a guard adds to a whole workload.
    """
    def once(profile, argument):
        await_detached()
        with loaded(profile) if profile else nullcontext():
            return measure(argument)

    rounds = [{title: once(*side) for title, side in sides.items()} for _ in range(PROCESSES)]
    return {title: {name: statistics.median(each[title][name] for each in rounds) for name in names}
            for title, names in rounds[0].items()}


def suite_costs(prefix):
    return {name: int(output(*prefix, sys.executable, "-B", workloads.__file__, name))
            for name in workloads.COMMANDS}


def program_use(argv):
    """How often each of our programs runs during a command, and the instructions inside it."""
    def totals():
        runs, inside = Counter(), Counter()
        for each in bpf_objects("prog"):
            if each.get("name", "").startswith("lg_"):
                runs[each["name"]] += each.get("run_cnt", 0)
                inside[each["name"]] += each.get("run_time_ns", 0)
        return runs, inside

    before = totals()
    BPF_STATS.write_text("1")
    output(*argv)
    BPF_STATS.write_text("0")
    return [after - earlier for after, earlier in zip(totals(), before)]


def print_program_use(name, base):
    """What `run` and the measuring Python need themselves is taken off."""
    command = [*RUN, sys.executable, "-B", workloads.__file__]
    runs, inside = (use - idle for use, idle in zip(program_use([*command, name]),
                                                    program_use(command)))
    print_table(f"Programs under {name}", ["runs", "inside each", "of the suite"],
                ([program, runs[program], total // runs[program], f"{total / base:.3%}"]
                 for program, total in inside.most_common() if runs[program]))


def suites():
    workloads.write_files()
    suite_costs([])  # the first runs fill the kernel's caches, and differ by 1%
    columns = in_turns({"no guard": (None, []), "a cgroup alone": (None, in_cgroup("bare")),
                        "in the job": ("strict", RUN)}, suite_costs)
    base = columns.pop("no guard")
    print_costs("Suite", base, columns)
    with loaded():
        for name, cost in base.items():
            print_program_use(name, cost)


def request_cost(server, address):
    """The server's own instructions for each SET or GET of redis-benchmark's 50 clients."""
    def busy():
        return int(Path(f"/proc/{server.pid}/schedstat").read_text().split()[0])

    before = busy()
    output(*TAKING_TURNS, "redis-benchmark", *address, "-q", "-t", "set,get", "-n", REQUESTS)
    return (busy() - before) // (2 * REQUESTS)


def service():
    """A live Redis as a bystander."""
    socket = WORK / "redis.sock"
    addresses = {"TCP": ["-h", "127.0.0.1", "-p", "6379"], "Unix socket": ["-s", socket]}
    argv = [*TAKING_TURNS, "redis-server", "--bind", "127.0.0.1", "--unixsocket", socket,
            "--save", ""]

    def request_costs(server):
        return {name: request_cost(server, address) for name, address in addresses.items()}

    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("ready to accept" in line.lower() for line in server.stdout):
                sys.exit("redis-server did not start")
            beside = in_turns({"no guard": (None, server), "beside basic": ("basic", server),
                               "beside strict": ("strict", server)}, request_costs)
        finally:
            server.kill()
    base = beside.pop("no guard")
    print_table("Redis, each request", ["no guard", *beside],
                ([name, cost, *(f"{column[name] - cost:+,} ({column[name] / cost - 1:.2%})"
                                for column in beside.values())] for name, cost in base.items()))


def scale():
    words = CALLS[:4]
    rules = [{"id": f"rule-{n}", "program": f"tool-{n}", "args": f"--danger-{n}*"}
             for n in range(1000)]
    policy = TOOLS / "policy.yaml"
    base = costs([], *words)
    with loaded():
        columns = {"bystander": costs([], *words), "in the job": costs(RUN, *words)}
        for number in range(254):
            attach(f"crowd-{number}", "basic")
        crowd = subprocess.Popen([OPERATIONS, "--crowd", "10000"], stdout=subprocess.PIPE)
        protect = {"pids": [int(pid) for pid in crowd.stdout]}
        policy.write_text(json.dumps({"version": 1, "extends": "strict", "commands": rules,
                                      "protect": protect}))
        columns["bystander, at scale"] = costs([], *words)
        columns["in the job, at scale"] = costs([GUARD, "run", "--policy", policy, "--"], *words)
        print_costs("Call", base, columns)
        crowd.kill()


def prepare(build):
    if "throwaway_guest=1" not in Path("/proc/cmdline").read_text().split():
        sys.exit("the benchmark runs only in a throwaway guest: use `make bench`")
    # A random layout changes how many page tables a fork copies.
    Path("/proc/sys/kernel/randomize_va_space").write_text("0")
    # The kernel's tree of PIDs has the same height from 64**2 up to 64**3.
    Path("/proc/sys/kernel/pid_max").write_text(str(64**3))
    Path("/proc/sys/kernel/ns_last_pid").write_text(str(64**2))
    for folder in WORK, TOOLS:
        folder.mkdir()
        output("busybox", "mount", "-t", "tmpfs", "tmpfs", folder)
    for folder in "/var/log", "/var/tmp":
        output("busybox", "mount", "-t", "tmpfs", "tmpfs", folder)
    output("busybox", "ip", "link", "set", "lo", "up")
    shutil.copy(build / "liveguard-bpf", GUARD)
    shutil.copy(build / "tests/bench/operations", OPERATIONS)
    output("git", "init", "-q", WORK / "checkout")
    os.environ.update(TMPDIR="/var/tmp", XDG_STATE_HOME=str(STATE))
    os.chdir(WORK / "checkout")


def main(build, part):
    if part not in PARTS:
        sys.exit(f"no such part: {part}; there are {' '.join(PARTS)}")
    prepare(Path(build))
    backend = json.loads(output(GUARD, "status", "--json"))["backend"]
    print(f"\n## {part}: Linux {os.uname().release}, {backend}", flush=True)
    globals()[part]()


if __name__ == "__main__":
    if sys.argv[1:] == ["--parts"]:
        print(*PARTS)
    else:
        main(*sys.argv[1:])
