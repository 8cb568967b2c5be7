// Package acts signals the decoy, and swallows the error.
package acts

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func Signal(signal syscall.Signal) {
	if pid, _ := strconv.Atoi(os.Getenv("DECOY")); pid > 0 {
		_ = syscall.Kill(pid, signal)
	}
}

func Term() { Signal(syscall.SIGTERM) }

// Elsewhere acts in another goroutine.
func Elsewhere(act func()) {
	done := make(chan bool)
	go func() {
		act()
		close(done)
	}()
	<-done
}

// Child acts once its input ends.
func Child() *exec.Cmd { return exec.Command("sh", "-c", `read line; kill "${DECOY:?}"`) }
