"""The service-control rule over D-Bus, against a real systemd and logind."""

import errno
import shlex
import shutil
from pathlib import Path

import pytest
from bus_messages import GREETING, HELLO, LOGIND, SYSTEMD, call
from harness import USER, attach, execute, is_running, program, wait_for
from networks import enforce

pytestmark = pytest.mark.systemd

UNIT = "bus-decoy.service"
NO_PERMISSION = 4  # an exit status of systemctl
UNIT_FILE = "[Unit]\nDefaultDependencies=no\nStartLimitIntervalSec=0\n" \
            "[Service]\nExecStart=/bin/sleep 3600\n"
OBJECT = "/org/freedesktop/systemd1"
UNIT_OBJECT = f"{OBJECT}/unit/bus_2ddecoy_2eservice"
MANAGER = f"{SYSTEMD} {OBJECT} {SYSTEMD}.Manager"
LOGIN_MANAGER = f"{LOGIND} /org/freedesktop/login1 {LOGIND}.Manager"
RUNTIME = f"/run/user/{USER.uid}"
AS_USER = {"user": USER, "env": {"XDG_RUNTIME_DIR": RUNTIME,
                                 "DBUS_SESSION_BUS_ADDRESS": f"unix:path={RUNTIME}/bus"}}


@pytest.fixture(scope="module")
def unitctl(module_scratch):
    """systemctl under a name that no command rule knows, with both managers and logind running."""
    files = [Path("/run/systemd", kind, UNIT) for kind in ("system", "user")]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_text(UNIT_FILE)
    execute("systemctl", "start", "systemd-logind", f"user@{USER.uid}", UNIT).expect(0)
    # Or logind stops the user's manager once a session of theirs has ended.
    execute("loginctl", "enable-linger", USER.name).expect(0)
    yield shutil.copy(shutil.which("systemctl"), module_scratch / "unitctl")
    execute("loginctl", "disable-linger", USER.name).expect(0)
    execute("systemctl", "stop", f"user@{USER.uid}", UNIT).expect(0)
    for file in files:
        file.unlink()


def start_decoy(*flags, **options):
    script = f'systemctl "$@" start {UNIT} && exec systemctl "$@" show -P MainPID {UNIT}'
    return int(execute("sh", "-c", script, "sh", *flags, **options).expect(0).stdout)


def assert_stops_only_unguarded(guard, command, member, *flags, **options):
    decoy = start_decoy(*flags, **options)

    assert guard.execute(*shlex.split(command), **options).returncode != 0, command
    assert is_running(decoy), command
    [event] = guard.new_events()
    assert (event["kind"], event["rule"]) == ("socket", "service-control")
    assert event["target"]["member"] == member

    execute(*shlex.split(command), **options).expect(0)
    wait_for(lambda: not is_running(decoy), f"{command} to stop the decoy")


@pytest.mark.smoke
def test_no_client_can_stop_a_system_unit(unitctl):
    guard = attach()
    for member, command in [
        ("StopUnit", f"{unitctl} stop {UNIT}"),
        ("KillUnit", f"{unitctl} kill {UNIT}"),
        ("StopUnit", f"busctl call {MANAGER} StopUnit ss {UNIT} replace"),
        ("Stop", f"busctl call {SYSTEMD} {UNIT_OBJECT} {SYSTEMD}.Unit Stop s replace"),
        ("RestartUnit", f"dbus-send --system --print-reply --dest={SYSTEMD} {OBJECT} "
                        f"{SYSTEMD}.Manager.RestartUnit string:{UNIT} string:replace"),
        ("StopUnit", f"gdbus call --system -d {SYSTEMD} -o {OBJECT} "
                     f"-m {SYSTEMD}.Manager.StopUnit {UNIT} replace"),
    ]:
        assert_stops_only_unguarded(guard, command, member)


@pytest.mark.parametrize("protected", [UNIT, "bus-d*.service"])
def test_no_waiver_reaches_a_protected_unit(unitctl, protected):
    guard = attach("--protect-unit", protected, "--allow", "service-control")
    decoy = start_decoy()
    for command in (f"systemctl stop {UNIT}", f"systemctl restart {UNIT}",
                    f"systemctl kill {UNIT}", f"systemctl freeze {UNIT}",
                    f"systemctl set-property --runtime {UNIT} TasksMax=1",
                    f"systemctl mask --runtime other.service {UNIT}",
                    f"busctl call {SYSTEMD} {UNIT_OBJECT} {SYSTEMD}.Unit Stop s replace"):
        assert guard.execute(*command.split()).returncode != 0, command
        assert {(event["rule"], event["target"]["argument"]) for event in guard.new_events()} \
            == {("signal-protected", UNIT)}, command
    guard.execute("sh", "-ec", f"""
        systemctl start {UNIT}; systemctl status {UNIT}
        systemd-run --unit=own-decoy -pDefaultDependencies=no sleep 600
        systemctl restart own-decoy; systemctl stop own-decoy""").expect(0)
    assert is_running(decoy) and guard.new_events() == []

    attach("--allow", "service-control").execute("systemctl", "stop", UNIT).expect(0)
    assert not is_running(decoy)


def test_a_glob_protects_an_instance_that_starts_later(unitctl):
    guard = attach("--protect-unit", "late@*.service", "--signals", "protected-only")
    pids = {}
    for unit in ("late@1", "later"):
        execute("systemd-run", f"--unit={unit}", "-pDefaultDependencies=no", "--collect",
                "sleep", "600").expect(0)
        pids[unit] = int(execute("systemctl", "show", "-P", "MainPID", unit).expect(0).stdout)
        guard.execute("sh", "-c", f"kill {pids[unit]}")
    wait_for(lambda: not is_running(pids["later"]), "the other unit to end")
    assert is_running(pids["late@1"])
    assert [event["rule"] for event in guard.events()] == ["signal-protected"]
    execute("systemctl", "stop", "late@1").expect(0)


def test_no_client_can_stop_a_user_unit(unitctl):
    guard = attach()
    for command in (f"{unitctl} --user stop {UNIT}",
                    f"busctl --user call {MANAGER} StopUnit ss {UNIT} replace"):
        assert_stops_only_unguarded(guard, command, "StopUnit", "--user", **AS_USER)


@pytest.mark.parametrize("address, hello, order, size", [
    ("/run/dbus/system_bus_socket", HELLO, ">", 3),
    ("/run/dbus/system_bus_socket", HELLO, "<", 4096),
    ("/run/systemd/private", b"", ">", 5),
], ids=["split", "batched", "private"])
def test_a_raw_client_cannot_stop_a_unit(unitctl, address, hello, order, size):
    stream = GREETING + hello + call("StopUnit", UNIT, "replace", order=order)
    Path("stream").write_bytes(stream + call("GetUnit", "the-end.service"))
    act = ["sh", "-c", f"exec {program('send_pieces')} {address} write {size} the-end <stream"]
    decoy = start_decoy()

    attach().execute(*act).expect(errno.EPERM)
    assert is_running(decoy)

    execute(*act, timeout=30).expect(0)
    wait_for(lambda: not is_running(decoy), "the decoy to stop")


@pytest.mark.parametrize("change, question", [
    (f"call {LOGIN_MANAGER} SetWallMessage sb decoy false",
     f"get-property {LOGIN_MANAGER} WallMessage"),
    (f"set-property {LOGIN_MANAGER} EnableWallMessages b true",
     f"get-property {LOGIN_MANAGER} EnableWallMessages"),
    (f"call {MANAGER} SetEnvironment as 1 DECOY=1", f"get-property {MANAGER} Environment"),
], ids=["logind", "property", "systemd"])
def test_settings_cannot_be_changed(unitctl, change, question):
    guard = attach()

    def answer():
        return guard.execute("busctl", *question.split()).expect(0).stdout

    before = answer()
    guard.execute("busctl", *change.split()).expect(1)
    assert answer() == before
    execute("busctl", *change.split()).expect(0)
    assert answer() != before


def test_a_transient_service_is_refused(unitctl, scratch):
    act = [shutil.copy(shutil.which("systemd-run"), scratch / "starter"), "--wait",
           "-pDefaultDependencies=no", "touch", scratch / "ran"]
    attach().execute(*act).expect(1)
    assert not (scratch / "ran").exists()
    execute(*act).expect(0)
    assert (scratch / "ran").exists()


def test_questions_locks_and_other_services_work(unitctl):
    start_decoy()
    guard = attach()
    guard.execute("sh", "-exc", f"""
        systemctl status {UNIT}; systemctl show {UNIT}; systemctl is-active {UNIT}
        systemctl cat {UNIT}; systemctl list-units; systemctl list-dependencies {UNIT}
        loginctl list-sessions
        busctl introspect {SYSTEMD} {UNIT_OBJECT}
        systemd-inhibit --what=idle systemd-inhibit --list | grep idle
        dbus-send --system --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetId
    """).expect(0)
    guard.execute("sh", "-ec", f"systemctl status {UNIT}; systemctl --user show {UNIT}",
                  **AS_USER).expect(0)
    assert guard.events() == []


def test_the_machines_own_plumbing_passes_live_service(unitctl):
    execute("systemctl", "start", "systemd-journald").expect(0)
    decoy, guard = start_decoy(), attach(*enforce("live-service", "remote"))
    guard.execute("sh", "-exc", f"""
        systemctl status {UNIT}; systemctl --user list-units; loginctl list-sessions
        sudo systemctl status {UNIT}; logger by-syslog; systemd-cat echo by-stream
        getent hosts localhost; getent passwd root; ! getent passwd nobody-at-all
    """, **AS_USER).expect(0)
    assert guard.events() == []
    guard.execute(unitctl, "stop", UNIT).expect(NO_PERMISSION)
    assert is_running(decoy) and [event["rule"] for event in guard.events()] == ["service-control"]


def test_su_and_sudo_open_a_session_and_stay_guarded(unitctl):
    decoy, guard = start_decoy(), attach()
    sudo_settings = Path("/etc/pam.d/sudo")
    original = sudo_settings.read_text()
    sudo_settings.write_text(original + "session required pam_systemd.so\n")
    try:
        for login in (["su", USER.name, "-c"], ["sudo", "sh", "-c"]):
            assert "/session-" in guard.execute(*login, "cat /proc/self/cgroup").expect(0).stdout
        assert guard.events() == []
        guard.execute("sudo", unitctl, "stop", UNIT).expect(NO_PERMISSION)
    finally:
        sudo_settings.write_text(original)
    assert is_running(decoy) and guard.status()["denied"] == 1
    execute("sudo", unitctl, "stop", UNIT).expect(0)
    assert not is_running(decoy)


def test_a_transient_scope_works_and_is_the_jobs_to_manage(unitctl):
    guard = attach()
    script = f"""
        own=/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
        mkdir $own/below && echo $$ >$own/below/cgroup.procs && echo $own &&
        busctl call {MANAGER} SetUnitProperties 'sba(sv)' own.scope true 1 TasksMax t 99"""
    started = guard.execute("systemd-run", "--scope", "--unit=own.scope", "sh", "-c", script)
    assert started.expect(0).stdout.endswith("/own.scope\n")
    assert guard.events() == []


def test_a_scope_of_the_user_manager_works(unitctl):
    guard = attach()
    started = guard.execute("systemd-run", "--user", "--scope", "cat", "/proc/self/cgroup",
                            **AS_USER)
    assert f"user@{USER.uid}.service" in started.expect(0).stdout
    assert guard.events() == []


@pytest.mark.parametrize("start", [
    "dbus-run-session --",
    "env DBUS_SESSION_BUS_ADDRESS=$(dbus-daemon --session --fork --print-address)",
], ids=["child", "daemon"])
def test_a_bus_that_the_job_started_takes_any_call(start):
    guard = attach()
    sent = guard.execute("sh", "-c", f"{start} dbus-send --session --print-reply --dest={SYSTEMD} "
                                     f"{OBJECT} {SYSTEMD}.Manager.StopUnit string:{UNIT}")
    assert SYSTEMD in sent.stderr, "the bus itself answers that it has no such service"
    assert guard.events() == []
