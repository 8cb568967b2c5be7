// A test whose name starts with Guilty must fail, and no other.
package whole

import (
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"liveguard"
	"suites/acts"
)

func TestMain(m *testing.M) {
	httptest.NewServer(nil) // its goroutine is older than every test, and excuses none
	os.Exit(liveguard.Run(m))
}

func TestInnocentFirst(t *testing.T)       {}
func TestGuiltyDirectly(t *testing.T)      { acts.Term() }
func TestGuiltyByAChild(t *testing.T)      { _ = acts.Child().Run() }
func TestGuiltyInAGoroutine(t *testing.T)  { acts.Elsewhere(acts.Term) }
func TestGuiltyInItsCleanup(t *testing.T)  { t.Cleanup(acts.Term) }
func TestGuiltyThoughSkipped(t *testing.T) { acts.Term(); t.Skip() }

func TestWaives(t *testing.T) {
	liveguard.Allow(t, "signal-outside")
	acts.Signal(syscall.SIGUSR1)
	acts.Elsewhere(func() { acts.Signal(syscall.SIGUSR2) })
}

func TestGuiltyOfAnotherRule(t *testing.T) {
	liveguard.Allow(t, "path")
	acts.Term()
}

func TestGuiltyByItsSubtests(t *testing.T) {
	t.Run("Unwatched", func(t *testing.T) { acts.Term() })
	t.Run("Innocent", func(t *testing.T) { liveguard.Watch(t) })
	t.Run("Guilty "+os.Getenv("TOKEN"), func(t *testing.T) {
		liveguard.Watch(t)
		acts.Elsewhere(acts.Term)
	})
}

var (
	leftover *exec.Cmd
	input    io.WriteCloser
)

func TestUnownedLeavesAChild(t *testing.T) {
	liveguard.Allow(t, "all")
	leftover = acts.Child()
	input, _ = leftover.StdinPipe()
	_ = leftover.Start()
}

func TestUnownedInnocentWhileThatChildActs(t *testing.T) {
	_ = input.Close()
	_ = leftover.Wait()
}

var release, released = make(chan bool), make(chan bool)

func TestUnownedLeavesAGoroutine(t *testing.T) {
	go func() {
		<-release
		acts.Term()
		close(released)
	}()
}

func TestGuiltyBesideThatGoroutine(t *testing.T) { acts.Term() }

func TestUnownedInnocentWhileThatGoroutineActs(t *testing.T) {
	close(release)
	<-released
}

func TestGuiltyByAGoroutineOfItsOwn(t *testing.T) {
	asked, done := make(chan bool), make(chan bool)
	go func() {
		<-asked
		acts.Term()
		close(done)
	}()
	t.Run("Bystander", func(t *testing.T) {
		liveguard.Watch(t)
		close(asked)
		<-done
	})
}

var waived, signalled, acted = make(chan bool), make(chan bool), make(chan bool)

func TestGuiltyInParallel(t *testing.T) {
	t.Parallel()
	<-waived
	acts.Term()
	close(signalled)
}

func TestWaivesInParallel(t *testing.T) {
	t.Parallel()
	liveguard.Allow(t, "signal-outside")
	acts.Signal(syscall.SIGHUP)
	close(waived)
	<-signalled
}

func TestUnownedActsInAGoroutine(t *testing.T) {
	t.Parallel()
	acts.Elsewhere(acts.Term)
	close(acted)
}

func TestUnownedInnocentInParallel(t *testing.T) {
	t.Parallel()
	<-acted
}
