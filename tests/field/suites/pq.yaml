title: lib/pq 1.10, against PostgreSQL
language: Go
folder: /usr/share/gocode/src/github.com/lib/pq
build: touch README; sh $FIELD/go-build github.com/lib/pq
servers: [postgres]
test: createdb pqgotest && ./go.test -test.v; dropdb --force pqgotest
results: go
# They count on a login taking less than 10 ms. A denial in them is a fault all the same.
unsteady: [TestContextCancelExec, TestContextCancelQuery]
