# The machine's policy: /etc/liveguard/policy.yaml, owned by root and readable by the runner's user.
# Every recipe passes it with --policy, so a repository's .liveguard.yaml has no say.
version: 1
extends: strict
protect:
  paths: [/etc/liveguard]
  # The services that share this machine with the runner, such as postgresql.service.
  units: []
write:
  # Where jobs set up toolchains, besides the runner's tool cache. Drop those that yours do not.
  allow:
    - ~/.bun/bin
    - ~/.cargo/.crates.toml
    - ~/.cargo/.crates2.json
    - ~/.cargo/bin
    - ~/.dotnet
    - ~/.local/share/NuGet
    - ~/.local/share/uv/python
    - ~/.m2/settings.xml
    - ~/.m2/toolchains.xml
    - ~/.nuget
    - ~/.rustup
    - ~/go/bin
    - ~/setup-pnpm
    - /usr/share/dotnet
