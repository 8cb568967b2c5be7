version: 1
extends: none
allow: [signal-sibling]
enforce: [cgroup-control]
signals: protected-only
pids-max: 500
memory-max: 1.5G
orphan-grace: 200ms
oom-victim: true
temp: private
no-checkout: true
protect:
  units: ["postgresql@*", api]
  paths: [/srv/live]
  git-writable: [annex]
deputy: {programs: [zellij], sockets: [/run/docker.sock]}
write: {allow: [/srv/cache, "**/.hypothesis"]}
connect:
  allow: [6379, /run/app.sock, "program:memcached", "192.0.2.5:5432"]
  remote-ports: [8443]
databases: {allow: ["ci_*"]}
containers: {allow: ["app-db-*"]}
env:
  strip: ["AWS_*"]
  session: [APP_SESSION]
label: {variables: [TEST_NAME]}
commands:
  - id: no-deploy
    because: this deploys for real
    program: deployer
    subcommand: push
    unless: --dry-run
