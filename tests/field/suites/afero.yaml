title: Afero 1.9
language: Go
source: golang-github-spf13-afero=1.9.3
build: sh $FIELD/go-build github.com/spf13/afero
# One round is too short to measure. The test of a race spins for as long as the scheduler lets it.
test: >-
  steady=$(./go.test -test.list . | grep -v DataRace | paste -sd '|');
  for round in $(seq 9); do ./go.test -test.run "($steady)" >/dev/null || exit; done; ./go.test -test.v
results: go
