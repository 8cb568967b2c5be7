title: tempfile 3.3
language: Rust
folder: /usr/share/cargo/registry/tempfile-3.3.0
build: sh $FIELD/cargo-build
test: for program in tests.bin/*; do $program --test-threads 1; done
results: cargo
