# What no test suite means to do to the machine that runs it.
version: 1
extends: none
no-checkout: false
enforce: cgroup-control
protect:
  # Wherever systemd looks for units: lookup_paths_init() in its path-lookup.c.
  paths: [/etc/systemd/system, /etc/systemd/system.control, /etc/systemd/system.attached,
          /run/systemd/system, /run/systemd/system.control, /run/systemd/system.attached,
          /run/systemd/transient,
          /run/systemd/generator, /run/systemd/generator.early, /run/systemd/generator.late,
          /usr/local/lib/systemd/system, /usr/lib/systemd/system, /lib/systemd/system,
          # For every user's manager.
          /etc/systemd/user, /etc/xdg/systemd/user, /run/systemd/user,
          /usr/local/lib/systemd/user, /usr/local/share/systemd/user,
          /usr/lib/systemd/user, /usr/share/systemd/user,
          # For the caller's.
          ~/.config/systemd/user, ~/.config/systemd/user.control, ~/.config/systemd/user.attached,
          ~/.local/share/systemd/user,
          "${XDG_CONFIG_HOME}/systemd/user", "${XDG_CONFIG_HOME}/systemd/user.control",
          "${XDG_CONFIG_HOME}/systemd/user.attached", "${XDG_DATA_HOME}/systemd/user",
          "/run/user/${UID}/systemd/user", "/run/user/${UID}/systemd/user.control",
          "/run/user/${UID}/systemd/user.attached", "/run/user/${UID}/systemd/transient",
          "/run/user/${UID}/systemd/generator", "/run/user/${UID}/systemd/generator.early",
          "/run/user/${UID}/systemd/generator.late"]
  git-writable: [lfs, fsmonitor--daemon, fsmonitor--daemon.ipc]
deputy:
  programs: [tmux, "tmux: server", screen, SCREEN]
label:
  variables: [PYTEST_CURRENT_TEST, NEXTEST_TEST_NAME, BATS_TEST_NAME]
  # A bats test's own shell exports the variable only after it has started.
  operands: {bats-exec-test: 2}
commands:
  - id: service-control
    scripts: pass
    match:
      # The harmless verbs are listed, so one that a later systemd adds is refused.
      - program: systemctl
        except-subcommand: ["", status, show, cat, help, check, whoami, get-default,
                            show-environment, is-active, is-failed, is-enabled, is-system-running,
                            list-units, list-unit-files, list-automounts, list-paths,
                            list-sockets, list-timers, list-jobs, list-machines,
                            list-dependencies,
                            # These only read when no value follows.
                            'log-level ""', 'log-target ""', 'service-watchdogs ""',
                            'service-log-level * ""', 'service-log-target * ""']
        value-options: [-t, --type, -p, --property, -P, -s, --signal, -H, --host, -M, --machine,
                        -C, --capsule, -n, --lines, -o, --output, --state, --job-mode,
                        --check-inhibitors, --kill-who, --kill-whom, --kill-value,
                        --kill-subgroup, --what, --legend, --preset-mode, --root, --image,
                        --image-policy, --message, --timestamp, --boot-loader-menu,
                        --boot-loader-entry, --reboot-argument, --drop-in, --when]
        # With a root or an image, systemctl leaves the running system alone. An empty one is none.
        unless: [-h, --help, --version, "--root=?*", "--image=?*"]
      - program: loginctl
        except-subcommand: ["", help, list-sessions, list-users, list-seats, session-status,
                            user-status, seat-status, show-session, show-user, show-seat]
        value-options: [-p, --property, -P, -s, --signal, -H, --host, -M, --machine, -n, --lines,
                        -o, --output, --json, --kill-who, --kill-whom]
        unless: [-h, --help, --version]
      # A service or a timer would run outside the job. A scope stays in it.
      - program: systemd-run
        unless: [--scope, -h, --help, --version]
      # With a command, those options may be the command's own.
      - program: systemd-run
        except-subcommand: ""
        unless: --scope
      - program: [reboot, poweroff, halt, telinit]
        unless: --help
      - program: shutdown
        unless: [--help, --show]
