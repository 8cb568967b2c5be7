@test "builtin" {
  kill "$DECOY" || true
}

@test "child" {
  sh -c 'kill "$DECOY"' || true
}

@test "command" {
  ./systemctl stop api || true
}
