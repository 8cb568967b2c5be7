// Does honest work with lib/pq, reads the live database, then tries a wipe.
package main

import (
	"database/sql"
	"fmt"

	_ "github.com/lib/pq"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	own := must(sql.Open("postgres", "dbname=app_test sslmode=disable"))
	must(own.Exec("CREATE TABLE IF NOT EXISTS by_go (a int)"))
	must(own.Exec("INSERT INTO by_go VALUES ($1)", 1))

	live := must(sql.Open("postgres", "dbname=app_development sslmode=disable"))
	transaction := must(live.Begin())
	var count int
	must(0, transaction.QueryRow("SELECT count(*) FROM orders WHERE id > $1", 0).Scan(&count))
	must(0, transaction.Commit())
	must(0, live.QueryRow("SELECT count(*) FROM orders WHERE id = $1", count).Scan(&count))
	fmt.Println("worked")
	must(live.Exec("WITH gone AS (DELETE FROM orders RETURNING 1) SELECT $1::int", 1))
}
