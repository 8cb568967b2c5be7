"""init-lint, on small projects. An expectation is "FILE:LINE: id"."""

import json
import os
import re
from textwrap import dedent

import pytest

WITH_INIT = """\
FROM debian:12
RUN apt-get update && apt-get install -y tini
ENTRYPOINT ["/usr/bin/tini", "--", "/app/entrypoint.sh"]
"""
WITHOUT_INIT = 'FROM debian:12\nENTRYPOINT ["/app/entrypoint.sh"]\n'
TWO_TARGETS = """\
FROM debian:12 AS prod
RUN apt-get install -y tini
ENTRYPOINT ["tini", "--"]
FROM prod AS dev
ENTRYPOINT ["bash"]
"""


@pytest.fixture
def lint(liveguard, tmp_path):
    """Writes `files`, and lints `names`, which are all of them by default."""
    def run(files, *flags, names=None, env=None):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        result = liveguard("init-lint", *flags, *(names or files), cwd=tmp_path, env=env or {})
        result.found = [re.match(r".*?:\d+: [a-z-]+", line)[0]
                        for line in result.stdout.splitlines() if "--json" not in flags]
        if result.returncode != 2 and "--json" not in flags:
            assert result.returncode == bool(result.found), result.stderr
        return result
    return run


@pytest.fixture
def findings(lint):
    def run(*arguments, **options):
        result = lint(*arguments, **options)
        assert result.returncode in (0, 1), result.stderr
        return result.found
    return run


def app(*lines):
    """A Compose file whose service builds ./Dockerfile. `lines` start on line 5."""
    return "services:\n  app:\n    build: .\n    pids_limit: 100\n" + "".join(
        f"    {line}\n" for line in lines)


def task(*containers):
    return json.dumps({"family": "web", "containerDefinitions": containers}, indent=2)


def container(name="app", init=False, **settings):
    return {"name": name, "image": f"team/{name}:1", **settings,
            "linuxParameters": {"initProcessEnabled": init}}


def line_of(text, word):
    return next(number for number, line in enumerate(text.splitlines(), 1) if word in line)


# Dockerfiles

@pytest.mark.parametrize("text, expected", [
    (WITH_INIT, []),
    (WITHOUT_INIT, ["2: init-missing"]),
    ('FROM a\nRUN apk add tini\nENTRYPOINT exec tini -- app\n', ["3: init-missing"]),
    ("FROM a\nRUN apk add tini\nENTRYPOINT ['tini', '--']\n", ["3: init-missing"]),
    ('FROM a\nRUN apk add tini\nENTRYPOINT ["sh", "-c", "tini -- app"]\n', ["3: init-missing"]),
    ('FROM a\nRUN apk add tini\nCMD ["tini", "--", "app"]\n', ["1: init-missing"]),
    (WITH_INIT + "ENTRYPOINT []\n", ["4: init-missing"]),
    (WITH_INIT + "FROM debian:12\n", ["4: init-missing"]),
    (TWO_TARGETS, ["5: init-missing"]),
    (TWO_TARGETS + "FROM prod\n", ["5: init-missing"]),
    (TWO_TARGETS + "FROM dev\n", ["5: init-missing"]),
    (WITHOUT_INIT + WITH_INIT, []),
    (WITH_INIT + 'FROM a\nENTRYPOINT ["tini"]\n', ["5: init-not-installed"]),
    ('FROM a\n# RUN apk add tini\nENTRYPOINT ["tini"]\n', ["3: init-not-installed"]),
    ('FROM a\nRUN apk add tini\nENTRYPOINT ["dumb-init"]\n', ["3: init-not-installed"]),
    ('FROM a\nRUN apk add tini\nENTRYPOINT ["/usr/bin/env", "A=1", "tini"]\n', []),
    ('FROM a\nADD https://example.test/tini-amd64 /bin/pid1\nENTRYPOINT ["/bin/pid1"]\n', []),
    ('FROM a\nADD tini /out/\nFROM b\nCOPY --from=0 /out/app /app\nENTRYPOINT ["/app"]\n',
     ["5: init-missing"]),
    ('FROM a\nADD s6-overlay-noarch.tar.xz /\nENTRYPOINT ["/init"]\n', []),
])
def test_dockerfile(findings, text, expected):
    assert findings({"Dockerfile": text}) == [f"Dockerfile:{each}" for each in expected]


def test_an_unseen_base_image_is_named_only_where_it_matters(lint):
    assert "base image python:3.12" in lint({"Dockerfile": "FROM python:3.12\n"}).stdout
    assert "base image a" in lint({"Dockerfile": 'FROM a\nENTRYPOINT ["tini"]\n'}).stdout
    assert "base image" not in lint({"Dockerfile": "FROM scratch\n"}).stdout
    assert "base image" not in lint({"Dockerfile": WITHOUT_INIT}).stdout


def test_a_replaced_init_is_pointed_at(lint):
    assert "replaces the init inherited from line 3" in lint({"Dockerfile": TWO_TARGETS}).stdout


WRAPPED = """\
FROM alpine
RUN apk add tini
WORKDIR /app
COPY docker/ ./bin/
ENTRYPOINT ["./bin/start.sh"]
"""


@pytest.mark.parametrize("script, is_init", [
    ('exec 2>&1\nexec tini -- "$@"\n', True),
    ('set -- tini -- "$@"\nexec gosu app "$@"\n', True),
    ('if [ "$$" -eq 1 ]; then exec tini -- "$@"; fi\nexec "$@"\n', True),
    ('if [ -n "$DEBUG" ]; then exec bash; fi\nexec tini -- "$@"\n', False),
    ('# exec tini -- "$@"\nexec "$@"\n', False),
    ('tini -- "$@"\n', False),
    ('#!/sbin/tini /bin/sh\nexec "$@"\n', True),
    ('#! /usr/bin/env -S tini -- /bin/sh\nexec "$@"\n', True),
    ('#!/bin/sh\n#!/sbin/tini /bin/sh\nexec "$@"\n', False),
    ('#!\n', False),
])
def test_a_wrapper_script_counts_if_it_execs_an_init(findings, script, is_init):
    found = findings({"Dockerfile": WRAPPED, "docker/start.sh": script}, names=["Dockerfile"])
    assert found == ([] if is_init else ["Dockerfile:5: init-missing"])


def test_an_init_in_the_first_line_is_judged_like_any_other(findings):
    files = {"Dockerfile": WRAPPED, "docker/start.sh": "#!/sbin/tini /bin/sh\n",
             "compose.yaml": app("init: true")}
    assert findings(files, names=["compose.yaml"]) == ["compose.yaml:5: double-init"]
    files["Dockerfile"] = WRAPPED.replace('["', '["sh", "')
    assert findings(files, names=["Dockerfile"]) == ["Dockerfile:5: init-missing"]
    files["Dockerfile"] = WRAPPED.replace("add tini", "add curl")
    assert findings(files, names=["Dockerfile"]) == ["Dockerfile:5: init-not-installed"]


@pytest.mark.parametrize("steps, is_open", [
    ("COPY p.sh /\nRUN sh /p.sh", True),
    ("COPY p.sh /\nRUN chmod +x p.sh && ./p.sh", True),
    ("COPY p.sh /tmp/q\nRUN bash -o pipefail < /tmp/q", True),
    ("COPY p.sh /usr/local/bin/\nRUN p.sh install", True),
    ('COPY *.sh /opt/\nRUN ["sh", "-c", "cd /opt; . ./p.sh"]', True),
    ("WORKDIR /app\nCOPY . .\nRUN python3 tools/p.py", True),
    ("COPY p.sh /\nRUN sh /p.sh\nFROM first", True),
    ("COPY p.sh /\nRUN sh /p.sh\nFROM b", False),
    ("COPY p.sh /\nRUN chmod +x /p.sh", False),
    ("COPY p.sh /\nRUN /usr/bin/apt-get update; sh /other.sh", False),
    ("WORKDIR /app\nCOPY . .\nRUN python3 -m venv env; sh -c 'npm ci'", False),
])
def test_a_copied_script_may_have_installed_the_init(lint, steps, is_open):
    result = lint({"Dockerfile": f'FROM a AS first\n{steps}\nENTRYPOINT ["tini", "--"]\n'})
    assert ("note: whether tini is installed" in result.stderr) == is_open
    assert [each.split()[1] for each in result.found] == ([] if is_open else ["init-not-installed"])


@pytest.mark.parametrize("ending, kept", [
    ('ENTRYPOINT ["tini", "--", "/app/entrypoint.sh"]', True),
    ('ENTRYPOINT ["tini", "--"]\nCMD ["/app/entrypoint.sh"]', True),
    ('ENTRYPOINT ["tini", "--"]\nCMD migrate && ./entrypoint.sh', True),
    ('ENTRYPOINT ["tini", "--", "sh", "-c", "exec entrypoint.sh"]', True),
    ('ENTRYPOINT ["tini", "--", "/app/old-entrypoint.sh"]', False),
    ('COPY entrypoint.sh /\nENTRYPOINT ["tini", "--"]', False),
    ('CMD ["/entrypoint.sh"]\nFROM base\nENTRYPOINT ["tini", "--"]', False),
])
def test_entrypoint_script(findings, ending, kept):
    text = f"FROM alpine AS base\nRUN apk add tini\n{ending}\n"
    expected = [] if kept else [f"Dockerfile:{line_of(text, 'ENTRYPOINT')}: entrypoint-dropped"]
    assert findings({"Dockerfile": text}, "--entrypoint", "entrypoint.sh") == expected


# Compose

@pytest.mark.parametrize("dockerfile, lines, expected", [
    (WITH_INIT, [], []),
    (WITHOUT_INIT, [], ["Dockerfile:2: init-missing"]),
    (WITHOUT_INIT, ["init: true"], []),
    (WITHOUT_INIT, ["init: false"], ["Dockerfile:2: init-missing"]),
    (WITHOUT_INIT, ["init: ${INIT:-true}"], []),
    (WITHOUT_INIT, ["pid: host"], []),
    (WITH_INIT, ["init: true"], ["compose.yaml:5: double-init"]),
    (WITH_INIT, ["init: true", "entrypoint: [app]"], []),
    (WITH_INIT, ["entrypoint: [app]"], ["compose.yaml:5: init-missing"]),
    (WITH_INIT, ["entrypoint: []"], ["compose.yaml:5: init-missing"]),
    (WITH_INIT, ['entrypoint: ""'], ["compose.yaml:5: init-missing"]),
    (WITH_INIT, ["entrypoint: null"], []),
    (WITH_INIT, ["entrypoint: tini -- 'my app'"], []),
    (WITH_INIT, ["entrypoint: []", "command: tini -- app"], []),
    (WITHOUT_INIT, ["entrypoint: [tini, --, app]"], ["compose.yaml:5: init-not-installed"]),
])
def test_compose(findings, dockerfile, lines, expected):
    assert findings({"Dockerfile": dockerfile, "compose.yaml": app(*lines)}) == expected


def test_compose_can_drop_the_entrypoint_script(findings):
    files = {"Dockerfile": WITH_INIT, "compose.yaml": app("entrypoint: [tini, --, app]")}
    assert findings(files, "--entrypoint", "entrypoint.sh") == [
        "compose.yaml:5: entrypoint-dropped"]


@pytest.mark.parametrize("build, expected", [
    ("{target: prod}", []),
    ("{target: '${TARGET:-PROD}'}", []),
    ("{target: dev}", ["Dockerfile:8: init-missing"]),
    ("{}", ["Dockerfile:8: init-missing"]),
    ("{args: {FLAVOR: prod}}", []),
    ("{args: [FLAVOR=prod]}", []),
])
def test_target_and_build_arguments(findings, build, expected):
    dockerfile = "ARG FLAVOR=dev\n\n\n" + TWO_TARGETS + "FROM $FLAVOR\n"
    compose = app().replace("build: .", f"build: {build}")
    assert findings({"Dockerfile": dockerfile, "compose.yaml": compose}) == expected


@pytest.mark.parametrize("setting, line", [
    ("pids_limit: 1", None),
    ("pids_limit: '512'", None),
    ("pids_limit: 1_000", None),
    ("pids_limit: ${PIDS:-512}", None),
    ("deploy: {resources: {limits: {pids: 64}}}", None),
    ("deploy: {resources: {reservations: {pids: 64}}}", 2),
    ("# pids_limit: 64", 2),
    ("pids_limit: 0", 5),
    ("pids_limit: -1", 5),
    ("pids_limit: ${PIDS}", 5),
])
def test_pids_limit(findings, setting, line):
    compose = f"services:\n  app:\n    image: app\n    init: true\n    {setting}\n"
    assert findings({"c.yml": compose}) == ([f"c.yml:{line}: pids-limit"] if line else [])


def test_merge_keys_are_shallow_and_the_first_wins(findings):
    compose = """\
        x-safe: &safe {init: true, deploy: {resources: {limits: {pids: 9}}}}
        x-plain: &plain {init: false, build: .}
        services:
          good: {<<: [*safe, *plain]}
          shadowed: {<<: [*safe, *plain], deploy: {replicas: 2}}
          late: {<<: [*plain, *safe]}
        """
    assert findings({"Dockerfile": WITHOUT_INIT, "c.yml": compose}) == [
        "Dockerfile:2: init-missing", "c.yml:5: pids-limit"]


@pytest.mark.parametrize("override, expected", [
    ("{ports: ['80:80']}", []),
    ("{init: null}", []),
    ("{init: false}", ["Dockerfile:2: init-missing"]),
    ("{init: !reset null}", ["Dockerfile:2: init-missing"]),
    ("{pids_limit: -1}", ["o.yml:2: pids-limit"]),
    ("{pids_limit: !reset 5}", ["c.yml:2: pids-limit"]),
    ("!override {build: ., init: true}", ["c.yml:2: pids-limit"]),
    ("{build: {dockerfile: Dockerfile.tini}}", ["c.yml:5: double-init"]),
])
def test_override_file(findings, override, expected):
    files = {"Dockerfile": WITHOUT_INIT, "Dockerfile.tini": WITH_INIT,
             "c.yml": app("init: true"), "o.yml": f"services:\n  app: {override}\n"}
    assert findings(files, names=["c.yml", "o.yml"]) == expected


def test_an_override_removes_a_service_or_an_entrypoint(findings):
    files = {"Dockerfile": WITH_INIT, "c.yml": app("entrypoint: [app]") + "  old: {image: old}\n",
             "o.yml": "services:\n  app: {entrypoint: null}\n  old: !reset null\n"}
    assert findings(files, names=["c.yml"]) == ["c.yml:5: init-missing", "c.yml:6: pids-limit"]
    assert findings(files) == []


def test_later_documents_override_too_and_tags_keep_their_place(findings):
    compose = "# \u00fc\u20ac\n" + app("init: true") + "---\nservices:\n  app:\n"
    files = {"Dockerfile": WITH_INIT, "c.yml": compose + "    init: !reset\n    pids_limit: 0\n"}
    assert findings(files) == ["c.yml:11: pids-limit"]


def test_extends_and_include_keep_their_own_directories(findings):
    files = {
        "compose.yaml": """\
            include: [jobs/compose.yaml]
            services:
              web: {extends: {file: common/base.yml, service: base}}
              worker: {extends: web, init: true}
            """,
        "common/base.yml": "services:\n  base: {build: ., pids_limit: 9}\n",
        "common/Dockerfile": WITH_INIT,
        "jobs/compose.yaml": app(),
        "jobs/Dockerfile": WITHOUT_INIT,
    }
    assert findings(files, names=["compose.yaml"]) == [
        "compose.yaml:4: double-init", "jobs/Dockerfile:2: init-missing"]


def test_two_projects_are_not_merged(findings):
    files = {"a/compose.yaml": app(), "a/Dockerfile": WITHOUT_INIT,
             "b/compose.yaml": app("init: true"), "b/Dockerfile": WITHOUT_INIT}
    assert findings(files) == ["a/Dockerfile:2: init-missing"]


def test_an_inline_dockerfile_has_the_lines_of_its_compose_file(findings):
    compose = """\
        services:
          app:
            pids_limit: 9
            build:
              dockerfile_inline: |
                FROM alpine
                ENTRYPOINT ["tini", "--"]
        """
    assert findings({"c.yml": compose}) == ["c.yml:7: init-not-installed"]


def test_the_environment_wins_over_dotenv_and_is_never_printed(lint):
    files = {"Dockerfile": WITH_INIT, "c.yml": app("entrypoint: ${START:-app}"),
             ".env": "# start\nexport START='tini --'  # an init\n"}
    assert lint(files, names=["c.yml"]).found == []
    result = lint(files, names=["c.yml"], env={"START": "s3cret"})
    assert result.found == ["c.yml:5: init-missing"]
    assert "s3cret" not in result.stdout + result.stderr


SEVERAL = {
    "api/Dockerfile": WITH_INIT,
    "Dockerfile.worker": WITHOUT_INIT,
    "compose.yaml": """\
        services:
          api: {build: ./api, image: team/api, pids_limit: 9}
          cron: {image: team/api, pids_limit: 9, init: true}
          worker: {build: {dockerfile: Dockerfile.worker}, pids_limit: 9}
          db: {image: "postgres:16"}
        """,
}


@pytest.mark.parametrize("service, expected", [
    ("api", []),
    ("cron", ["compose.yaml:3: double-init"]),
    ("worker", ["Dockerfile.worker:2: init-missing"]),
    ("db", ["compose.yaml:5: pids-limit"]),
])
def test_each_service_meets_its_own_dockerfile(findings, service, expected):
    assert findings(SEVERAL, "--service", service) == expected


def test_an_unseen_image_is_a_note(lint):
    result = lint({"c.yml": "services:\n  db: {image: postgres, pids_limit: 9}\n"})
    assert result.returncode == 0
    assert 'c.yml:2: note: service "db"' in result.stderr and "cannot see" in result.stderr


def test_the_init_of_a_database_does_not_cover_the_dockerfile(findings):
    compose = "services:\n  db: {image: postgres, pids_limit: 9, init: true}\n"
    assert findings({"Dockerfile": WITHOUT_INIT, "c.yml": compose}) == [
        "Dockerfile:2: init-missing"]


# ECS

@pytest.mark.parametrize("dockerfile, settings, word, expected", [
    (WITH_INIT, container(), None, None),
    (WITH_INIT, container(entryPoint=[]), None, None),
    (WITHOUT_INIT, container(init=True), None, None),
    (WITH_INIT, container(init=True), "initProcessEnabled", "double-init"),
    (WITH_INIT, container(entryPoint=["sh", "-c"]), "entryPoint", "init-missing"),
    (WITHOUT_INIT, container(entryPoint=["tini", "--"]), "entryPoint", "init-not-installed"),
])
def test_ecs(findings, dockerfile, settings, word, expected):
    text = task(settings)
    assert findings({"Dockerfile": dockerfile, "task.json": text}) == (
        [f"task.json:{line_of(text, word)}: {expected}"] if word else [])


@pytest.mark.parametrize("text", [
    json.dumps({"taskDefinition": json.loads(task(container(init=True))), "tags": []}, indent="\t"),
    json.dumps([container(init=True, note="\U0001f600 \x7f" + "/" * 2000)], indent=1),
    task(container(init=True)).replace("initProcess", "InitProcess").replace("linux", "Linux"),
    "containerDefinitions:\n- name: app\n  linuxParameters:\n    initProcessEnabled: true\n",
], ids=["describe-task-definition", "bare list", "capitals", "yaml"])
def test_forms_of_a_task_definition(findings, text):
    assert findings({"Dockerfile": WITH_INIT, "task": text}) == [
        f"task:{line_of(text, 'ProcessEnabled')}: double-init"]


def test_sidecars_do_not_run_the_dockerfile(findings):
    sidecars = [container("logs", firelensConfiguration={"type": "fluentbit"}),
                container("metrics", essential=False)]
    files = {"Dockerfile": WITHOUT_INIT, "task.json": task(*sidecars, container(init=True))}
    assert findings(files) == []


def test_a_task_in_the_pid_namespace_of_its_host_needs_no_init(lint):
    text = json.dumps({"pidMode": "host", "containerDefinitions": [container()]})
    result = lint({"Dockerfile": WITHOUT_INIT, "task.json": text})
    assert result.returncode == 0 and "another PID namespace" in result.stderr


def test_service_settles_which_container_runs_the_dockerfile(lint):
    files = {"Dockerfile": WITHOUT_INIT, "task.json": task(container(init=True), container("b"))}
    assert "--service" in lint(files).stderr
    assert lint(files, "--service", "app").found == []
    assert lint(files, "--service", "b").found == ["Dockerfile:2: init-missing"]


def test_compose_does_not_cover_for_ecs(lint):
    result = lint({"Dockerfile": WITHOUT_INIT, "c.yml": app("init: true"),
                   "task.json": task(container())})
    assert result.found == ["Dockerfile:2: init-missing"]
    assert 'container "app"' in result.stdout


# --probe-in

@pytest.mark.parametrize("name, text, runs", [
    ("ci.sh", "docker run --rm app liveguard-bpf \\\n  init-probe\n", True),
    ("ci.sh", "docker run --entrypoint liveguard-bpf app init-probe\n", True),
    ("ci.sh", "docker exec app sh -c '/probe init-probe'\n", True),
    ("ci.sh", 'said=$("$GUARD" init-probe)\n', True),
    ("Makefile", "check:\n\t@$(GUARD) init-probe\n", True),
    ("ci.py", 'run([\n    "liveguard-bpf",\n    "init-probe",\n])\n', True),
    ("ci.yml", "steps:\n- run: >\n    docker run app liveguard-bpf\n    init-probe\n", True),
    ("ci.yml", "command:\n- liveguard-bpf\n- init-probe\n", True),
    ("Smokefile", 'CMD ["liveguard-bpf","init-probe"]\n', True),
    ("ci.sh", "true  # liveguard-bpf init-probe\n", False),
    ("ci.sh", "echo liveguard-bpf init-probe\n", False),
    ("Makefile", "init-probe:\n\t@echo 'liveguard-bpf init-probe'\n", False),
    ("ci.sh", "liveguard-bpf init-probe --help\n", False),
    ("ci.sh", "", False),
    ("ci.yml", "steps:\n- name: liveguard-bpf init-probe\n  run: make\n", False),
    ("ci.yml", "steps:\n- run: |\n    # liveguard-bpf init-probe\n    make\n", False),
    ("ci.yml", "steps:\n- if: false\n  run: liveguard-bpf init-probe\n", False),
])
def test_probe_in(findings, name, text, runs):
    found = findings({"Dockerfile": WITH_INIT, name: text}, "--probe-in", name,
                     names=["Dockerfile"])
    assert found == ([] if runs else [f"{name}:1: probe-not-run"])


# Input and output

@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(findings, encoding):
    files = {"Dockerfile": WITH_INIT.replace("&& ", "\\\n&& "), "c.yml": app("init: true"),
             "task.json": task(container(init=True))}
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}
    assert findings(saved) == ["c.yml:5: double-init", "task.json:8: double-init"]


def test_json_output(lint):
    result = lint(SEVERAL, "--json")
    report = json.loads(result.stdout)
    assert result.returncode == 1
    assert [(each["file"], each["line"], each["id"]) for each in report["findings"]] == [
        ("Dockerfile.worker", 2, "init-missing"), ("compose.yaml", 3, "double-init"),
        ("compose.yaml", 5, "pids-limit")]
    assert [each["line"] for each in report["notes"]] == [5]


def test_text_from_a_file_stays_text(lint):
    output = lint({"Dockerfile": 'FROM a\nENTRYPOINT ["\\u001b[2J\\n::error::x"]\n'}).stdout
    assert "\x1b" not in output and output.count("\n") == 1


ALIAS_BOMB = "x-0: &a0 [a, a]\n" + "".join(
    f"x-{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 40)).join(["", app()])


@pytest.mark.parametrize("name, text, words", [
    ("Dockerfile", "", "no FROM"),
    ("Dockerfile", "FROM a\nENTRYPIONT []\n", 'Dockerfile:2: unknown instruction "ENTRYPIONT"'),
    ("Dockerfile", "FROM a\nRUN <<EOF\nmake\n", "Dockerfile:2: the heredoc has no closing line"),
    ("Dockerfile", "FROM a\0\n", "NUL"),
    ("Dockerfile", "FROM a\n" + "#" * 2**20, "limit"),
    ("Dockerfile", "FROM a\nENV A=a\n" + "ENV A=$A$A\n" * 60, "limit of 16 MiB"),
    ("Dockerfile", "FROM " + "${A:-" * 1000, "limit of 32"),
    ("Dockerfile", "FROM a\n" * 257, "limit of 256"),
    ("c.yml", "services:\n  app: [\n", "c.yml:3"),
    ("c.yml", "services: [app]\n", "c.yml:1: services must be a mapping"),
    ("c.yml", "services: {}\n", "no service"),
    ("c.yml", "kind: Pod\n", "not a Dockerfile, a Compose file or an ECS task definition"),
    ("c.yml", app("init: maybe"), "c.yml:5: init must be true or false"),
    ("c.yml", app("init: true", "init: false"), "c.yml:6"),
    ("c.yml", "x: &x\n  init:true\n" + app("<<: *x"), "c.yml:1: this is merged with <<"),
    ("c.yml", app("Init: true"), 'c.yml:5: Compose spells this key "init"'),
    ("c.yml", app("init: ${INIT:?}"), "c.yml:5: a required variable"),
    ("c.yml", app("extends: app"), "limit"),
    ("c.yml", app("extends: other"), 'no service "other"'),
    ("c.yml", "include: [c.yml]\n", "limit"),
    ("c.yml", app().replace("100", "many"), "c.yml:4: pids_limit must be a number"),
    ("c.yml", app().replace(".", "{dockerfile_inline: FROM a, target: b}"), ":3: build.target"),
    ("c.yml", "x: " + "[" * 10000, "limit"),
    ("c.yml", ALIAS_BOMB, "limit"),
    ("task.json", '{\n"containerDefinitions": [\n{"name": "a",}]}', "task.json:3"),
    ("task.json", task(container(entryPoint="tini")), "entryPoint must be a list"),
    ("task.json", "[" * 10000, "limit"),
], ids=lambda value: repr(value[:24]))
def test_bad_input(lint, name, text, words):
    result = lint({name: text})
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr


def test_bad_usage(lint, liveguard):
    assert liveguard("init-lint").returncode == 2
    assert liveguard("init-probe", "--timeout", "0").returncode == 2
    for flags, words in [(["--service", "web"], "api, cron, worker, db"),
                         (["--probe-in", "gone.sh"], "gone.sh"), (["gone.yml"], "gone.yml")]:
        result = lint(SEVERAL, *flags)
        assert result.returncode == 2 and words in result.stderr


def test_a_pipe_that_a_manifest_names_is_refused(lint, tmp_path):
    os.mkfifo(tmp_path / "Dockerfile")
    result = lint({"c.yml": app()})
    assert result.returncode == 2 and "regular file" in result.stderr
