# For the test suite of Hermes Agent, on a machine that also runs the real one.
version: 1
extends: basic
protect:
  paths: ~/.hermes
env:
  # Stripped but not engaged as session variables, because the tests set made-up values.
  strip: [HERMES_SESSION_*, HERMES_UI_SESSION_ID, HERMES_CRON_SESSION,
          HERMES_CRON_AUTO_DELIVER_*, HERMES_BROWSER_CONTROL_*]
commands:
  - id: process-killer
    because: this kills by name, and the name fits the real Hermes or any Python. Mock the call,
      or signal the PID of a child of the test.
    args: ["*hermes*", "*gateway*", "*python*"]
    ignore-case: true
    scripts: pass
    match:
      - program: pkill
        value-options: [--signal, -q, -g, -G, -O, -P, -s, -t, -u, -U, -F, -r]
        unless: [-0, --signal=0, --help, --version]
      - program: killall
        value-options: [-s, --signal, -u, -y, -o, -n, -Z]
        unless: [-0, -s0, --signal=0, --list, --help, --version]
      - program: skill
        except-program: snice # a link to skill
        clusters: false # -int is a signal
        unless: [-0, -n, --no-action, --help, --version]
      - program: [taskkill, taskkill.exe]
      - program: fuser
        with: [-k, --kill]
        unless: -0

  - id: hermes-update
    because: this would update the real checkout and restart the real gateway. Mock the call.
    <<: &hermes
      program: [hermes, hermes_cli, hermes_cli.main, hermes_cli/main.py]
      value-options: [-p, --profile]
      unless: [-h, --help]
    subcommand: update

  - id: hermes-gateway
    because: this starts a real gateway, which can replace the one that is running. Mock the
      call, or mark the test with spawns_gateway_lookalike.
    match:
      - <<: *hermes
        subcommand: ['gateway ""', gateway run, gateway start, gateway restart]
      - program: [hermes-gateway, gateway.run, gateway/run.py]
        unless: [-h, --help]

  - id: hermes-service
    because: this would stop, install or remove the real gateway's service. Mock the call.
    <<: *hermes
    subcommand: [gateway stop, gateway install, gateway uninstall]
