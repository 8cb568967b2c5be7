# The machine's policy: /etc/liveguard/policy.yaml, owned by root and readable by the runner's user.
# Every recipe passes it with --policy, so a repository's .liveguard.yaml has no say.
version: 1
extends: default
protect:
  paths: [/etc/liveguard]
  # The services that share this machine with the runner, such as postgresql.service.
  units: []
