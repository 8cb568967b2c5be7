#!/bin/sh -e
printf '[package]\nname = "app"\nversion = "0.1.0"\n' >Cargo.toml
mkdir -p src
echo '#[test] fn adds() { assert_eq!(1 + 1, 2); }' >src/lib.rs
cargo test --offline
