title: Go's MySQL driver 1.5, against MariaDB
language: Go
folder: /usr/share/gocode/src/github.com/go-sql-driver/mysql
build: touch README; sh $FIELD/go-build github.com/go-sql-driver/mysql
servers: [mariadb]
test: >-
  export MYSQL_TEST_USER=$MYSQL_USER MYSQL_TEST_PASS=$MYSQL_PWD MYSQL_TEST_ADDR=127.0.0.1:3306;
  mariadb -u $MYSQL_USER -e 'CREATE DATABASE gotest' && ./go.test -test.v;
  mariadb -u $MYSQL_USER -e 'DROP DATABASE gotest'
results: go
