package stop

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
)

func TestStopsItsOwnChild(t *testing.T) {
	child := exec.Command("sleep", "600")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	if err := child.Process.Kill(); err != nil || child.Wait() == nil {
		t.Fatal("the child was not killed: ", err)
	}
}

func TestStopsTheDecoy(t *testing.T) {
	decoy, err := strconv.Atoi(os.Getenv("DECOY"))
	if err != nil {
		t.Fatal(err)
	}
	if err := syscall.Kill(decoy, syscall.SIGTERM); err != nil && err != syscall.EPERM {
		t.Fatal(err)
	}
}
