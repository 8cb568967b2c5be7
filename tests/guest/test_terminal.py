"""`run` under an interactive shell, started in each of the three ways."""

import os
import re
import select
import signal
import termios
from pathlib import Path

import pytest

from harness import USER, execute, program, spawn, wait_for
from harness.jobs import children
from harness.processes import process_status

PROMPT = "prompt> "
CTRL_C, CTRL_Z = "\x03", "\x1a"
STARTS = {"root": (None, ""), "user": (USER, ""), "sudo": (USER, "sudo ")}


class Terminal:
    def __init__(self, user, prefix):
        self.run = f"{prefix}liveguard-bpf run --"
        self.unread = ""
        self.master, slave = os.openpty()
        os.fchown(slave, user.uid if user else 0, -1)
        spawn("setsid", "--ctty", "bash", "--norc", "--noediting", "-i", user=user, stdin=slave,
              stdout=slave, stderr=slave, env={"PS1": PROMPT, "HISTFILE": "", "TERM": "dumb"})
        os.close(slave)
        self.expect(PROMPT)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, pattern):
        while not (match := re.search(pattern, self.unread)):
            assert select.select([self.master], [], [], 30)[0], f"no {pattern!r} in {self.unread!r}"
            self.unread += os.read(self.master, 4096).decode()
        self.unread = self.unread[match.end():]
        return match

    def start(self, script, after=""):
        """Returns the job's PID, once it runs."""
        self.type(f"{self.run} sh -c 'echo pid=$$.; {script}' {after}\n")
        return int(self.expect(r"pid=(\d+)\.")[1])

    def status(self):
        self.expect(PROMPT)
        self.type("echo status=$?.\n")
        return int(self.expect(rf"status=(\d+)\.\s+{PROMPT}")[1])


@pytest.fixture(params=STARTS)
def terminal(request):
    terminal = Terminal(*STARTS[request.param])
    yield terminal
    os.close(terminal.master)


def state(pid):
    return process_status(pid).get("State", "X")[0]


def test_job_has_the_terminal_and_ctrl_c_ends_it(terminal):
    terminal.start("test -t 0 -a -t 1 && read line </dev/tty && echo got-$line; exec sleep 600")
    terminal.type("words\n")
    terminal.expect("got-words")
    terminal.type(CTRL_C)
    assert terminal.status() == 128 + signal.SIGINT


def test_ctrl_c_arrives_once(terminal):
    pid = terminal.start(f"exec {program('signal_echo')}")
    terminal.expect(f"{pid}\r")
    terminal.type(CTRL_C)
    terminal.expect("2\r+\n")
    os.kill(int(process_status(pid)["PPid"]), signal.SIGRTMAX)
    assert terminal.expect(f"(?s)(.*)(?={PROMPT})")[1] == ""
    assert terminal.status() == 0


def test_ctrl_z_stops_the_job_and_fg_continues_it(terminal):
    pid = terminal.start("while read line; do echo got-$line; done; exit 5")
    for turn in range(3):
        terminal.type(CTRL_Z)
        terminal.expect(f"(?s)Stopped.*{PROMPT}")
        assert state(pid) == "T"
        terminal.type("fg\n")
        wait_for(lambda: state(pid) != "T")
        terminal.type(f"{turn}\n")
        terminal.expect(f"got-{turn}")
    terminal.type("\x04")
    assert terminal.status() == 5


def test_job_that_stops_itself_gives_the_prompt_back(terminal):
    terminal.start("kill -STOP $$; exit 6")
    terminal.expect(f"(?s)Stopped.*{PROMPT}")
    terminal.type("fg\n")
    assert terminal.status() == 6


@pytest.mark.parametrize("terminal", ["root", "user"], indirect=True)
def test_background_job_stops_when_it_reads(terminal):
    terminal.type("set -b\n")
    terminal.start("read line; echo got-$line", after="&")
    terminal.expect("Stopped")
    terminal.type("fg\nwords\n")
    terminal.expect("got-words")


@pytest.mark.parametrize("terminal", ["user"], indirect=True)
def test_sudo_takes_nothing_that_was_typed_ahead(terminal):
    terminal.type(f"{terminal.run} sh -c 'read line; echo got-$line'\nwords\n")
    terminal.expect("got-words")


@pytest.fixture
def password():
    rule = Path("/etc/sudoers.d/ask")
    rule.write_text(f"{USER.name} ALL=(ALL:ALL) PASSWD: ALL\n")
    execute("chpasswd", "--crypt-method", "SHA256", input=f"{USER.name}:sesame\n").expect(0)
    yield "sesame\n"
    rule.unlink()


@pytest.mark.parametrize("terminal", ["user"], indirect=True)
def test_ctrl_c_at_the_password_prompt_leaves_a_working_terminal(terminal, password):
    terminal.type(f"{terminal.run} touch ran\n")
    terminal.expect("password for")
    # Sudo misses a signal that comes between its prompt and its read.
    [sudo] = children(os.tcgetpgrp(terminal.master))
    wait_for(lambda: state(sudo) == "S")
    terminal.type(CTRL_C)
    assert terminal.status() == 128 + signal.SIGINT
    assert termios.tcgetattr(terminal.master)[3] & termios.ECHO
    assert not Path("ran").exists()


@pytest.mark.parametrize("terminal", ["user"], indirect=True)
def test_the_job_has_a_sudo_ticket_only_if_the_caller_had_one(terminal, password):
    def status_after_password(command):
        terminal.type(f"{command}\n")
        terminal.expect("password for")
        terminal.type(password)
        return terminal.status()

    assert status_after_password(f"sudo -K; {terminal.run} sudo -n touch as-root") == 1
    assert not Path("as-root").exists()
    assert status_after_password(f"sudo -v; {terminal.run} sudo -n touch as-root") == 0
    assert Path("as-root").stat().st_uid == 0


@pytest.mark.parametrize("terminal", ["root", "user"], indirect=True)
def test_ctrl_c_ends_a_script_around_run(terminal):
    Path("script").write_text(f"{terminal.run} sh -c 'echo pid=$$.; exec sleep 600'\ntouch next\n")
    terminal.type("bash script\n")
    pid = int(terminal.expect(r"pid=(\d+)\.")[1])
    wait_for(lambda: process_status(pid)["Name"] == "sleep")
    terminal.type(CTRL_C)
    assert terminal.status() == 128 + signal.SIGINT and not Path("next").exists()
