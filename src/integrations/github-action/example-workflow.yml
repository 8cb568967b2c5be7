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
    services:
      redis:
        image: redis
        ports: ["6379:6379"]
    steps:
      - uses: actions/checkout@v5
      # What changes the machine or .git goes above the guard, which would refuse it.
      - run: sudo apt-get update && sudo apt-get install -y libpq-dev
      - uses: OWNER/liveguard-bpf/src/integrations/github-action@v0.2.0
        with:
          binary: https://github.com/OWNER/liveguard-bpf/releases/download/v0.2.0/liveguard-bpf-linux-{arch}
          sha256: |
            CHECKSUM  liveguard-bpf-linux-amd64
            CHECKSUM  liveguard-bpf-linux-arm64
      # Toolchains, caches, containers and uploads work under it.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
      - run: pip install -r requirements.txt
      - run: pytest --junitxml=results.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.runner }}
          path: results.xml
