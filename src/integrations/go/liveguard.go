// Package liveguard fails the test whose act liveguard-bpf denied, even if the error was swallowed
// or a child made the call. With no guard it does nothing.
package liveguard

import (
	"os"
	"strings"
	"testing"
)

// Run is m.Run, with every top-level test watched:
//
//	func TestMain(m *testing.M) { os.Exit(liveguard.Run(m)) }
//
// A denial that no test answers for fails the package.
func Run(m *testing.M) int {
	tests := testsOf(m)
	for i := range tests {
		body := tests[i].F
		tests[i].F = func(t *testing.T) {
			Watch(t)
			body(t)
		}
	}
	status := m.Run()
	if active != nil && active.close() && status == 0 {
		return 1
	}
	return status
}

// Watch fails this test or subtest for the denials that it causes. Call it from the test's own
// goroutine, which is then locked to its thread, and after t.Parallel.
func Watch(t *testing.T) {
	t.Helper()
	dependOnGuard()
	if active != nil {
		active.watch(t)
	}
}

// Allow watches the test, and waives these rules until it ends; "all" stands for every waivable
// one. In a parallel test, call it after t.Parallel; it then covers only the test's own goroutine,
// and the programs which that starts.
func Allow(t *testing.T, rule string, more ...string) {
	t.Helper()
	dependOnGuard()
	if active != nil {
		active.allow(active.watch(t), append(more[:len(more):len(more)], rule))
	}
}

// Taken before any test can change it.
var packageDirectory, _ = os.Getwd()

// dependOnGuard keeps `go test` from taking a pass without a guard for one under it. Each new guard
// touches the log directory, and the cache notes the time of what a test looks at, provided that
// the path starts in the module.
func dependOnGuard() {
	_, _ = os.Stat(packageDirectory + strings.Repeat("/..", 128) + "/var/log/liveguard")
}
