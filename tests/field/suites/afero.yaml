title: Afero 1.9
language: Go
source: golang-github-spf13-afero=1.9.3
build: sh $FIELD/go-build github.com/spf13/afero
test: ./go.test -test.v
results: go
