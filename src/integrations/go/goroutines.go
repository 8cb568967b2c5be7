package liveguard

// The guard sees threads, and a goroutine may run on any. So a denial on another thread than a
// test's own is known as that test's only if no goroutine from before it could have made the call.

import (
	"path"
	"runtime"
	"strings"
	"time"
)

// A goroutine with nothing but these packages on its stack waits for a test, or acts only when one asks it
// to, as the loop of an httptest server does.
const passive = " bufio context crypto/tls database/sql internal/poll io net net/http " +
	"net/http/httptest os os/exec os/signal runtime sync syscall testing "

// One that has done its work may need a moment to end.
const (
	patience = 3
	moment   = time.Millisecond
)

// olderGoroutine names the function of a goroutine that may act by itself, or else is "".
func olderGoroutine() (function string) {
	for tries := 0; ; tries++ {
		isEnding := false
		function = ""
		for _, stack := range otherStacks() {
			if found := activeFunction(stack); found != "" {
				header, _, _ := strings.Cut(stack, "\n")
				function, isEnding = found, strings.Contains(header, "[runn")
				if !isEnding {
					return function
				}
			}
		}
		if !isEnding || tries == patience {
			return function
		}
		time.Sleep(moment)
	}
}

func otherStacks() []string {
	for size := 1 << 14; ; size *= 4 {
		buffer := make([]byte, size)
		if length := runtime.Stack(buffer, true); length < size {
			return strings.Split(string(buffer[:length]), "\n\n")[1:]
		}
	}
}

// activeFunction reads a header, and then two lines for each call, the latest first.
func activeFunction(stack string) (function string) {
	lines := strings.Split(stack, "\n")
	for _, line := range lines[1:] {
		arguments := strings.LastIndex(line, "(")
		if strings.HasPrefix(line, "created by ") {
			break
		}
		if arguments < 0 || line[0] == '\t' {
			continue
		}
		// It waits for another test to end.
		if name := line[:arguments]; name == "testing.(*T).Run" || name == "testing.(*T).Parallel" {
			return ""
		} else if !isPassive(name) {
			function = name
		}
	}
	return function
}

func isPassive(function string) bool {
	folder, name := path.Split(function)
	name, _, _ = strings.Cut(name, ".")
	return strings.Contains(passive, " "+folder+name+" ")
}
