title: Afero 1.9
language: Go
source: golang-github-spf13-afero=1.9.3
build: sh $FIELD/go-build github.com/spf13/afero
# One round is too short to measure.
test: for round in $(seq 29); do ./go.test >/dev/null || exit; done; ./go.test -test.v
results: go
