name: liveguard-bpf
description: >-
  Guards the rest of the job in the kernel, so that its tests cannot harm the runner, the machine's
  services or the checkout. Put it after the set-up steps and before the tests.
inputs:
  binary:
    description: >-
      The liveguard-bpf program, as a URL, a path or a name on PATH. In it, {arch} stands for amd64
      or arm64.
    default: liveguard-bpf
  sha256:
    description: The checksums that the program may have, one a line. A URL requires them.
  policy:
    description: The policy file. By default .liveguard.yaml in the workspace, if there is one.
  profile:
    description: The built-in policy to start from, one of strict, default, hermes and none.
  allow:
    description: Waivable rules to switch off, one a line.
  allow-write:
    description: More files and trees that the job may change under strict, one a line.
  allow-connect:
    description: More ports, sockets and hosts that the job may talk to under strict, one a line.
  allow-databases:
    description: More PostgreSQL databases that the job may open under strict, one glob a line.
  offline:
    description: Under strict, refuse ports 22, 53, 80 and 443 of other machines too.
    default: "false"
  protect-checkout:
    description: Whether to protect the git checkout in the workspace.
    default: "true"
  protect-units:
    description: systemd units that no signal may reach, one a line.
  protect-paths:
    description: Files and trees that the job may not change, one a line.
  audit:
    description: Record what the policy forbids, and let it happen.
    default: "false"
  fail-on-denial:
    description: Whether the post step fails after a denial.
    default: "true"
outputs:
  name:
    description: The guard's name, for `liveguard-bpf protect`. Empty if the job is not guarded.
runs:
  using: node24
  main: main.js
  post: post.js
  post-if: always()
