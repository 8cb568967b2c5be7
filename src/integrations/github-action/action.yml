name: liveguard-bpf
description: >-
  Guards the rest of the job in the kernel, so that its tests cannot harm the runner, the machine's
  services or the checkout. Put it after the checkout and any step that changes the machine, such as
  `sudo apt-get install`, and before the tests.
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
    description: The built-in policy to start from, one of strict (the default), basic, hermes and none.
  allow:
    description: Waivable rules to switch off, one a line.
  allow-write:
    description: More files and trees that the job may change under strict, one a line.
  toolchains:
    description: >-
      Where later steps may set up toolchains, besides the runner's tool cache, one a line. An empty
      value closes these places, for a job whose set-up is done.
    default: |
      ~/.bun/bin
      ~/.cargo/.crates.toml
      ~/.cargo/.crates2.json
      ~/.cargo/bin
      ~/.dotnet
      ~/.local/share/NuGet
      ~/.local/share/uv/python
      ~/.m2/settings.xml
      ~/.m2/toolchains.xml
      ~/.nuget
      ~/.rustup
      ~/go/bin
      ~/setup-pnpm
      /usr/share/dotnet
  services:
    description: The service containers that count as the job's own, with their published ports.
    default: ${{ toJSON(job.services) }}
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
