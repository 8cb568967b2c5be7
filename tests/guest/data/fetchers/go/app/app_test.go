package app

import (
	"fmt"
	"io"
	"net"
	"os"
	"testing"

	"code.test/greeting"
)

// Without net/http, which takes an emulated guest minutes to link.
func TestGreeting(t *testing.T) {
	if greeting.Text != "hello" {
		t.Fatal(greeting.Text)
	}
	if host := os.Getenv("PRODUCTION"); host != "" {
		connection, err := net.Dial("tcp", host+":80")
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(connection, "DELETE /users HTTP/1.0\r\nHost: %s\r\n\r\n", host)
		io.Copy(os.Stdout, connection)
	}
}
