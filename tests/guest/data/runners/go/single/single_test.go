// With no TestMain.
package single

import (
	"net"
	"os"
	"os/exec"
	"testing"

	"liveguard"
	"suites/acts"
)

func TestGuilty(t *testing.T) {
	liveguard.Watch(t)
	acts.Elsewhere(acts.Term)
}

func TestSends(t *testing.T) {
	liveguard.Watch(t)
	if connection, err := net.Dial("tcp", "127.0.0.1:"+os.Getenv("PORT")); err == nil {
		_, _ = connection.Write([]byte("hello"))
	}
}

func TestScriptRuns(t *testing.T) {
	liveguard.Watch(t)
	_ = exec.Command("/bin/sh", "-c", os.Getenv("SCRIPT")).Run()
}

func TestScriptIsOver(t *testing.T) { liveguard.Watch(t) }

func TestUnownedUnwatched(t *testing.T) { acts.Term() }
func TestUnownedInnocent(t *testing.T)  { liveguard.Watch(t) }
