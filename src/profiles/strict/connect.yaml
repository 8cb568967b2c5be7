connect:
  remote-ports: [53]
  fetch-ports: [22, 80, 443]
  proxies: ["${HTTPS_PROXY}", "${https_proxy}", "${HTTP_PROXY}", "${http_proxy}", "${ALL_PROXY}",
            "${all_proxy}"]
  web-ports: [22, 80, 443, 3128, 8000, 8080, 8443, 8888]
  # Tests connect to these to see a time-out: the customary address, and those of RFC 5737.
  silent: [10.255.255.0/24, 192.0.2.0/24, 198.51.100.0/24, 203.0.113.0/24]
  fetchers:
    # All that these start may fetch too, as a dependency's install script must.
    - program: [pip, "pip3*", pip-compile, pip-sync, ensurepip, corepack, rustup,
                apt, apt-get, dnf, yum, zypper, apk, pacman, build-script-build,
                "git-remote-http*", git-lfs]
    - program: [npm, pnpm, pnpm.cjs, bun, yarn, yarn.js, "yarn-*.cjs"]
      subcommand: ["", install, i, ci, add, update, up, upgrade, rebuild]
      value-options: [--prefix, -C, --dir, --cwd, -w, --workspace, --filter, -F, --registry]
    - program: [uv, poetry, pdm, pipenv, pipx, conda, mamba, micromamba, bundle, bundler, gem,
                composer, composer.phar, pre-commit, pre_commit, playwright]
      subcommand: ["", install, install-hooks, add, require, update, sync, lock, create, pip, env]
    - program: ssh
      args: ["git-upload-*", "git-receive-pack*", "git-lfs-*"]
    # These fetch for themselves, and start what is no fetcher.
    - program: [npm, npx, pnpm, pnpm.cjs, pnpx, bunx, yarn, yarn.js, "yarn-*.cjs", uv, uvx, poetry,
                pdm, go, cargo, composer, composer.phar]
      except-subcommand: [publish, unpublish, yank, owner]
      children: false
    - program: java
      args: ["*.classworlds.launcher.Launcher", "org.gradle.launcher.*", "org.gradle.wrapper.*",
             "org.apache.maven.wrapper.*", "*/gradle-wrapper.jar"]
      clusters: false
      children: false
    - program: dotnet
      subcommand: [restore, build, test, tool, add]
      children: false
    - program: curl
      value-options: [-A, -b, -c, -C, -D, -e, -E, -H, -m, -o, -r, -u, -U, -w, -x, -y, -Y, -z, -X,
                      --request]
      unless: [-d, "--data*", --json, -F, "--form*", -T, --upload-file, -Q, --quote, -K, --config,
               "-X[!GH]*", "--request=[!GH]*"]
      children: false
    - program: [wget, wget2]
      unless: ["--post-*", "--method*", "--body-*"]
      children: false
    # A CI runner, and the steps that set up a toolchain, keep a cache or upload a result.
    - program: [Runner.Listener, Runner.Worker, Runner.PluginHost, gitlab-runner,
                gitlab-runner-helper]
      children: false
    - program: [node, nodejs]
      subcommand: "*/_actions/*"
      children: false
  tests:
    - program: [pytest, py.test, pytest-3, unittest, nose2, behave, tox, nox, jest, jest.js, vitest,
                vitest.mjs, mocha, _mocha, ava, karma, rspec, cucumber, phpunit, pest, bats, prove,
                ctest, cargo-nextest, gotestsum, ginkgo, "*.test", runtests.py]
    - program: [npm, pnpm, pnpm.cjs, yarn, yarn.js, "yarn-*.cjs", bun]
      subcommand: [t, "test*", "run test*", "run-script test*"]
      value-options: [--prefix, -C, --dir, --cwd, -w, --workspace, --filter, -F]
    - program: [go, cargo, deno, dotnet, mix, swift, meson, bazel, playwright, hatch, manage.py,
                django-admin, django, rails, artisan]
      subcommand: [test, "+* test"]
    - program: [make, rake, just, mvn, mvnw, gradle, gradlew]
      args: [test, tests, "test[-:]*", check, spec, verify]
    - program: [node, nodejs]
      args: --test
    - program: java
      args: ["*surefirebooter*", "*.GradleWorkerMain"]
      clusters: false
  # SSDP, WS-Discovery, mDNS and LLMNR, which all who listen share.
  shared-ports: [1900, 3702, 5353, 5355]
  # service-control and keyring still judge what is sent to the buses and agents among these.
  allow:
    # Names, users and passwords.
    - 53
    - /run/avahi-daemon/socket
    - /run/nscd/socket
    - /run/nslcd/socket
    - /run/samba/winbindd
    - /run/.heim_org.h5l.kcm-socket
    - /run/polkit/agent-helper.socket
    - /var/lib/samba/winbindd_privileged
    - /var/lib/sss/pipes
    - program:gpg-agent
    - program:ssh-agent
    - ${SSH_AUTH_SOCK}

    # Our own processes, which `restore`, `tail`, `detach`, an inner `run` and its relay ask.
    - /run/liveguard-bpf.sock
    - "@liveguard-door/*"
    - "@liveguard-keeper/*"
    - "@liveguard-scribe/*"
    # Logging, D-Bus and systemd.
    - /dev/log
    - /run/dbus/system_bus_socket
    - /run/systemd/io.systemd.Login
    - /run/systemd/io.systemd.Manager
    - /run/systemd/journal
    - /run/systemd/machine/io.systemd.Machine
    - /run/systemd/private
    - /run/systemd/resolve
    - /run/systemd/userdb
    - /run/user/*/bus
    - /run/user/*/systemd/private
    - program:dbus-broker
    - program:dbus-daemon

    # A desktop session.
    - /run/user/*/at-spi
    - /run/user/*/gcr
    - /run/user/*/gnupg
    - /run/user/*/keyring
    - /run/user/*/pipewire-*
    - /run/user/*/pulse
    - /run/user/*/wayland-*
    - /tmp/.ICE-unix
    - /tmp/.X11-unix
    - "@/tmp/.ICE-unix/*"
    - "@/tmp/.X11-unix/*"
