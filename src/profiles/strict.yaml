# A job may change what it made, and nothing else.
version: 1
extends: basic
enforce: [write-outside, uncommitted, precious, live-socket, live-service, remote, database,
          container, keyring]
temp: private
oom-victim: true
copies: {keep: others}
write:
  # Nothing here may hold credentials, settings or installed programs, so a tool's own folder is
  # named only in part. protect.paths takes out what a tool keeps in a cache all the same.
  allow:
    # Temporary files. GitHub keeps GITHUB_OUTPUT and its like in RUNNER_TEMP.
    - /tmp
    - /var/tmp
    - /dev/shm
    - /dev/mqueue
    - ${TMPDIR}
    - ${RUNNER_TEMP}

    # Devices.
    - /dev/null
    - /dev/zero
    - /dev/full
    - /dev/random
    - /dev/urandom
    - /dev/tty
    - /dev/ptmx
    - /dev/pts
    - /dev/fuse
    - /dev/kvm
    - /dev/net/tun
    - /dev/dri
    - /dev/kfd
    - /dev/nvidiactl
    - /dev/nvidia-uvm
    - /dev/nvidia0

    # What sudo, doas and PAM write for themselves.
    - /run/sudo
    - /run/sudo-rs
    - /run/doas
    - /run/faillock
    - /run/utmp
    - /var/db/sudo
    - /var/lib/sudo
    - /var/log/sudo.log
    - /var/log/sudo-io
    - /var/log/btmp
    - /var/log/lastlog
    - /var/log/wtmp
    - ~/.sudo_as_admin_successful

    # The caches of most tools. DIR/* stands for where the symlinks in DIR lead on another disk.
    - ~/.cache
    - ~/.cache/*
    - ~/.cache/huggingface/*
    - ${XDG_CACHE_HOME}
    - ${XDG_CACHE_HOME}/*

    # Docker's builders. Its credentials and contexts lie beside these.
    - ${DOCKER_CONFIG:-~/.docker}/buildx
    - ${DOCKER_CONFIG:-~/.docker}/.buildNodeID
    - ${DOCKER_CONFIG:-~/.docker}/.token_seed
    # Where Docker is a snap, a nested guard's relay listens here.
    - ~/snap/docker/common

    # Python.
    - "**/__pycache__"
    - ${PYTHONPYCACHEPREFIX}
    - ${PIP_CACHE_DIR}
    - ${UV_CACHE_DIR}
    - ${PRE_COMMIT_HOME}
    - ${POETRY_CACHE_DIR}
    - ${HF_HUB_CACHE}
    - ${XDG_DATA_HOME:-~/.local/share}/virtualenv
    - ${VIRTUALENV_OVERRIDE_APP_DATA}
    - ${XDG_DATA_HOME:-~/.local/share}/jupyter/runtime

    # JavaScript.
    - ~/.npm
    - ~/.npm/*
    - ${npm_config_cache}
    - ${NPM_CONFIG_CACHE}
    - ${YARN_CACHE_FOLDER}
    - ${NODE_COMPILE_CACHE}
    - ~/.bun/install/cache
    - ~/.yarn/berry/cache
    - ~/.yarn/berry/index
    - ~/.yarn/berry/metadata
    - ${PNPM_HOME}/store
    - ${XDG_DATA_HOME:-~/.local/share}/pnpm/store
    - ${XDG_STATE_HOME:-~/.local/state}/pnpm

    # These browsers die without it, even with a profile of their own in a temporary directory.
    - ${XDG_CONFIG_HOME:-~/.config}/chromium/Crash Reports
    - ${XDG_CONFIG_HOME:-~/.config}/google-chrome/Crash Reports
    - ${XDG_CONFIG_HOME:-~/.config}/google-chrome-for-testing/Crash Reports

    # kubectl and aws write here even when they only read, and can fetch all of it again.
    - ${KUBECACHEDIR:-~/.kube/cache}
    - ~/.aws/cli/cache

    # Go. Beside its counters lies the user's choice about telemetry.
    - ${GOCACHE}
    - ${GOMODCACHE}
    - ${GOTMPDIR}
    - ${GOPATH:-~/go}/pkg/mod
    - ${GOPATH:-~/go}/pkg/sumdb
    - ${XDG_CONFIG_HOME:-~/.config}/go/telemetry/local
    - ${XDG_CONFIG_HOME:-~/.config}/go/telemetry/upload

    # Rust.
    - ${CARGO_HOME:-~/.cargo}/.global-cache
    - ${CARGO_HOME:-~/.cargo}/.global-cache-journal
    - ${CARGO_HOME:-~/.cargo}/.package-cache
    - ${CARGO_HOME:-~/.cargo}/.package-cache-mutate
    - ${CARGO_HOME:-~/.cargo}/git
    - ${CARGO_HOME:-~/.cargo}/registry
    - ${CARGO_TARGET_DIR}
    - ${SCCACHE_DIR}

    # Java.
    - ~/.ivy2/cache
    - ~/.m2/repository
    - ~/.m2/wrapper
    - ${GRADLE_USER_HOME:-~/.gradle}/.tmp
    - ${GRADLE_USER_HOME:-~/.gradle}/caches
    - ${GRADLE_USER_HOME:-~/.gradle}/daemon
    - ${GRADLE_USER_HOME:-~/.gradle}/native
    - ${GRADLE_USER_HOME:-~/.gradle}/notifications
    - ${GRADLE_USER_HOME:-~/.gradle}/workers
    - ${GRADLE_USER_HOME:-~/.gradle}/wrapper

    # Ruby, PHP and .NET.
    - ${BUNDLE_USER_HOME:-~/.bundle}/cache
    - ~/.gem/specs
    - ${XDG_DATA_HOME:-~/.local/share}/gem/specs
    - ${COMPOSER_HOME:-~/.composer}/cache
    - ${COMPOSER_CACHE_DIR}
    # Composer puts one into each of its folders, at every start.
    - ${COMPOSER_HOME:-~/.composer}/.htaccess
    - ${XDG_CONFIG_HOME:-~/.config}/composer/.htaccess
    - ${XDG_DATA_HOME:-~/.local/share}/composer/.htaccess
    - ${NUGET_PACKAGES:-~/.nuget/packages}

    # C and its kin.
    - ~/.ccache
    - ${CCACHE_DIR}
    - ${CCACHE_TEMPDIR}
    - /run/user/${UID}/ccache-tmp
    - ${XDG_RUNTIME_DIR}/ccache-tmp

    # Where an agent, a keyring or a bus of the job's own puts its sockets. live-socket keeps those
    # of the user's.
    - ~/.ssh/agent
    - /run/user/${UID}/gnupg
    - ${XDG_RUNTIME_DIR}/keyring
    - ${XDG_RUNTIME_DIR}/dbus-1

    # GnuPG, even when it only signs or verifies. Its keys lie beside these.
    - ${GNUPGHOME:-~/.gnupg}/pubring.gpg.lock
    - ${GNUPGHOME:-~/.gnupg}/pubring.kbx.lock
    - ${GNUPGHOME:-~/.gnupg}/pubring.kbx.tmp
    - ${GNUPGHOME:-~/.gnupg}/random_seed
    - ${GNUPGHOME:-~/.gnupg}/trustdb.gpg

    # GSettings, even when it only reads.
    - ${XDG_RUNTIME_DIR}/dconf
protect:
  paths:
    - ~/.cache/huggingface/stored_tokens
    - ~/.cache/huggingface/token
    - ${XDG_CACHE_HOME}/huggingface/stored_tokens
    - ${XDG_CACHE_HOME}/huggingface/token
    - ~/.ccache/ccache.conf

  # What a tool makes anew. Neither list covers a tracked file, or a directory that holds one.
  rebuilt: ["*.log", "*.pid", "*.tmp", .DS_Store, .cache/, tmp/cache/,
            # Output and reports.
            build/, _build/, dist/, target/, coverage/, htmlcov/, test-results/, playwright-report/,
            .coverage, ".coverage.*", coverage.xml, coverage.out, lcov.info, junit.xml,
            # Python.
            __pycache__/, "*.pyc", .venv/, venv/, site-packages/, .tox/, .nox/, .eggs/, "*.egg-info/",
            .pytest_cache/, .mypy_cache/, .ruff_cache/, .hypothesis/,
            # JavaScript.
            node_modules/, .next/, .nuxt/, .svelte-kit/, .angular/, .turbo/, .parcel-cache/, .vite/,
            .nyc_output/, .yarn/cache/, .yarn/unplugged/, .pnpm-store/, .eslintcache, "*.tsbuildinfo",
            # Java, .NET, Ruby, PHP, Go, Elixir, Haskell, Dart, Swift and Zig.
            "*.class", .gradle/, obj/, vendor/, .phpunit.cache/, .phpunit.result.cache, .stack-work/,
            dist-newstyle/, .dart_tool/, .build/, .zig-cache/, zig-out/,
            # C and its kin.
            "*.o", "*.a", "*.lo", "*.la", "*.gcda", "*.gcno", "*.profraw", "*.trs", .deps/, .libs/,
            autom4te.cache/, CMakeFiles/, "cmake-build-*/"]
  precious: [.env, ".env.*", "*.env", .envrc, .dev.vars, .npmrc, .pypirc, .netrc,
             "*.db", "*.sqlite", "*.sqlite3", "*.duckdb", "*.db-wal", "*.sqlite-wal", "*.sqlite3-wal",
             "*.tfstate", "*.tfstate.backup", "*.tfvars",
             "*.key", "*.pem", "*.p12", "*.pfx", "*.jks", "*.keystore", id_rsa, id_ecdsa, id_ed25519,
             credentials.json, "secrets.*.json", secrets.json, secrets.toml, secrets.yaml, secrets.yml,
             "!*.example", "!*.sample", "!*.template", "!*.dist"]
cloud:
  installed: [node_modules, site-packages, .venv, venv, venvs, .tox, .nox, vendor, .cache, .local,
              google-cloud-sdk, hostedtoolcache, _tool]
containers:
  # A buildx builder holds only a cache, and each build runs a command in it.
  allow: [buildx_buildkit_*]
keyring:
  # The Secret Service and KWallet. Of their methods, only those under `allow` pass.
  objects: [/org/freedesktop/secrets, /modules/kwalletd, /modules/kwalletd5, /modules/kwalletd6]
  allow: [Get, GetAll, Introspect, Ping, GetMachineId, GetManagedObjects,
          # The Secret Service. Unlocking asks the user.
          OpenSession, Close, SearchItems, GetSecret, GetSecrets, ReadAlias, Unlock, Prompt, Dismiss,
          # KWallet.
          isEnabled, isOpen, open, openAsync, openPath, openPathAsync, close, sync,
          disconnectApplication, wallets, localWallet, networkWallet, users, folderList, hasFolder,
          folderDoesNotExist, entryList, entriesList, mapList, passwordList, hasEntry, entryType,
          keyDoesNotExist, readEntry, readMap, readPassword, readEntryList, readMapList,
          readPasswordList]
  savers: [ssh, git-credential-libsecret]
  # What changes an agent.
  requests: [ADD_IDENTITY, REMOVE_IDENTITY, REMOVE_ALL_IDENTITIES, ADD_SMARTCARD_KEY,
             REMOVE_SMARTCARD_KEY, LOCK, UNLOCK,
             # gpg-agent, and the smartcards behind it.
             DELETE_KEY, GENKEY, IMPORT_KEY, PASSWD, PRESET_PASSPHRASE, MARKTRUSTED, KEYTOCARD,
             KEYTOTPM, KILLAGENT, RELOADAGENT, SCD GENKEY, SCD WRITEKEY, SCD WRITECERT, SCD SETATTR,
             SCD PASSWD, SCD KILLSCD,
             # keyboxd, which holds GnuPG's public keys.
             DELETE, STORE, KILLKEYBOXD,
             # gnome-keyring's control socket.
             CHANGE_PASSWORD, QUIT]
databases:
  # "test" as a word.
  allow: ["[Tt]est", "[Tt]est[!a-z]*", "*[!a-zA-Z][Tt]est", "*[!a-zA-Z][Tt]est[!a-z]*",
          TEST, "TEST[!a-zA-Z]*", "*[!a-zA-Z]TEST", "*[!a-zA-Z]TEST[!a-zA-Z]*",
          tests, "tests[!a-z]*", "*[!a-zA-Z]tests", "*[!a-zA-Z]tests[!a-z]*",
          testing, "testing[!a-z]*", "*[!a-zA-Z]testing", "*[!a-zA-Z]testing[!a-z]*",
          testdb, "testdb[!a-z]*", "*[!a-zA-Z]testdb", "*[!a-zA-Z]testdb[!a-z]*"]
  # Connections to these are led to the relay, which finds out what they speak.
  servers: [5432, 6432, 3306, 6379, postgres, mysqld, mariadbd, redis-server, valkey-server,
            # Poolers.
            pgbouncer, pgcat, odyssey, pgpool, proxysql,
            # What publishes a container's port.
            docker-proxy, dockerd, com.docker.backend, rootlesskit, rootlessport, slirp4netns,
            pasta, pasta.avx2, conmon]
  sockets: [".s.PGSQL.*", "mysql*.sock", "mariadb*.sock", "redis*.sock", "valkey*.sock"]
