title: hiredis 0.14, against Redis
language: C
source: hiredis=0.14.1
build: make hiredis-test
servers: [redis]
test: ./hiredis-test -s /run/redis/redis-6379.sock --skip-throughput
results: hiredis
touches: it halts the whole server for 3 s, with `DEBUG SLEEP`
policy: "allow: database"
