title: walkdir 2.3
language: Rust
folder: /usr/share/cargo/registry/walkdir-2.3.2
build: sh $FIELD/cargo-build
# One round is too short to measure.
test: >-
  once() { for program in tests.bin/*; do $program --test-threads 1 || exit; done; };
  for round in $(seq 99); do once >/dev/null; done; once
results: cargo
