# For a repository that has liveguard-bpf as a submodule, in the folder liveguard-bpf.
name: Tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - name: Install liveguard-bpf
        run: |
          sudo apt-get update
          sudo apt-get install -y clang libbpf-dev libelf-dev libjson-c-dev libhttp-parser-dev libyaml-dev \
            linux-tools-generic pkg-config zlib1g-dev
          # Ubuntu's bpftool on PATH insists on the running kernel's version. Any will do here.
          bpftool=$(find /usr/lib/linux-tools/ -name bpftool -print -quit)
          sudo make -C liveguard-bpf -j"$(nproc)" install \
            BUILD=/var/tmp/liveguard BPFTOOL="$bpftool"
      # Set-up that restarts services or writes to .git goes above this step.
      - uses: ./liveguard-bpf/src/integrations/github-action
        with:
          profile: strict
      - run: make test
