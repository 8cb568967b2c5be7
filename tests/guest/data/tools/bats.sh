#!/bin/sh -e
cat >app.bats <<'END'
@test "has a temporary folder" {
  run touch "$BATS_TEST_TMPDIR/file"
  [ "$status" = 0 ]
}
END
bats app.bats
