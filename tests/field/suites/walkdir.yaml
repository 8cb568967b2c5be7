title: walkdir 2.3
language: Rust
folder: /usr/share/cargo/registry/walkdir-2.3.2
build: sh $FIELD/cargo-build
test: for program in tests.bin/*; do $program --test-threads 1; done
results: cargo
