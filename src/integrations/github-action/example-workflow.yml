# Replace OWNER with the project's owner, and the checksums with two lines of the release's SHA256SUMS.
name: Tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      # Set-up that restarts services or writes to .git goes above this step.
      - uses: OWNER/liveguard-bpf/src/integrations/github-action@v0.2.0
        with:
          binary: https://github.com/OWNER/liveguard-bpf/releases/download/v0.2.0/liveguard-bpf-linux-{arch}
          sha256: |
            CHECKSUM  liveguard-bpf-linux-amd64
            CHECKSUM  liveguard-bpf-linux-arm64
          profile: strict
      - run: make test
