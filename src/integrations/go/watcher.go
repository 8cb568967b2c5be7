package liveguard

// Each watched test has a scope for its own thread, which is exact. While it runs alone it has one
// for the process too, which takes in its other goroutines.

import (
	"fmt"
	"os"
	"runtime"
	"sort"
	"strings"
	"sync"
	"testing"
)

// Shorter values, such as "1" or "true", are in many names by chance.
const secretLengthMin = 8

const (
	unknown    = "so the culprit cannot be known"
	sideBySide = "while tests ran side by side, " + unknown
)

type test struct {
	*testing.T
	node
	hasThread bool
	// It has waived a rule for the whole process, and so must not turn parallel.
	hasWaivedForAll bool
	// A goroutine that was there before it, and shares its process scope; or "".
	older string
	// The denials in its process scope that have been answered for.
	reported int
}

type watcher struct {
	thread, process scopes
	secrets         []string

	mutex   sync.Mutex
	running map[*testing.T]*test
	// The tests that have a process scope, the innermost last.
	stack []*test
	// How many denials of the outermost scope have been reported, by tally.
	strays    map[int]int
	hasStrays bool
	// Some test has.
	hasEnded bool
}

// active is nil with no guard.
var active = newWatcher()

func newWatcher() *watcher {
	thread, process, isGuarded := connect()
	if !isGuarded {
		return nil
	}
	if !process.enter("") {
		panic("liveguard: cannot enter a scope: too many are nested, or the table is full")
	}
	return &watcher{thread: thread, process: process, secrets: secrets(),
		running: map[*testing.T]*test{}, strays: map[int]int{}}
}

// secrets are the values in the environment. The longest goes first, as it may hold another.
func secrets() (values []string) {
	for _, variable := range os.Environ() {
		if _, value, _ := strings.Cut(variable, "="); len(value) >= secretLengthMin {
			values = append(values, strings.ReplaceAll(value, " ", "_"))
		}
	}
	sort.Slice(values, func(a, b int) bool { return len(values[a]) > len(values[b]) })
	return values
}

// label goes to the guard's log, which must not hold the value of a variable.
func (w *watcher) label(t *testing.T) string {
	function, subtests, isSubtest := strings.Cut(t.Name(), "/")
	if !isSubtest {
		return function
	}
	for _, secret := range w.secrets {
		subtests = strings.ReplaceAll(subtests, secret, "…")
	}
	return function + "/" + subtests
}

func (w *watcher) watch(t *testing.T) *test {
	t.Helper()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	current := w.running[t]
	w.yieldTo(nodeOf(t))
	if current != nil {
		return current
	}
	current = &test{T: t, node: nodeOf(t)}
	w.running[t] = current
	runtime.LockOSThread()
	label := w.label(t)
	current.hasThread = w.thread.enter(label)
	if current.runsAlone() {
		w.takeProcess(current, label)
	}
	t.Cleanup(func() {
		t.Helper()
		w.end(current)
	})
	return current
}

func (w *watcher) takeProcess(current *test, label string) {
	current.older = olderGoroutine()
	// Nothing tells us if it calls t.Parallel, and those that are waiting start.
	if current.hasWaitingSiblings() {
		label += ", or a parallel test"
	} else if current.older != "" {
		label += ", or an older goroutine"
	}
	if w.process.enter(label) {
		w.stack = append(w.stack, current)
	}
}

// release ends the test's process scope, and returns the denials there that are known as its own.
func (w *watcher) release(current *test) denials {
	if current.older == "" {
		return w.pop()
	}
	// The test above it may have started that goroutine, and answers for both.
	if len(w.stack) > 1 {
		w.process.leave()
		w.stack = w.stack[:len(w.stack)-1]
		return denials{}
	}
	w.noteStray(w.pop(), fmt.Sprintf("while %s ran beside an older goroutine (%s), %s",
		current.Name(), current.older, unknown))
	return denials{}
}

// yieldTo takes the process from the tests that have turned parallel, or else run beside `next`.
func (w *watcher) yieldTo(next node) {
	for len(w.stack) > 0 {
		top := w.stack[len(w.stack)-1]
		if next.isWithin(top.node) && !top.isParallel() {
			return
		}
		w.noteStray(w.pop(), sideBySide)
	}
}

// pop leaves the innermost process scope, and returns the denials that nobody has answered for.
func (w *watcher) pop() denials {
	top := w.stack[len(w.stack)-1]
	found := readDenials(w.process, tallyAll, top.reported)
	w.process.leave()
	w.stack = w.stack[:len(w.stack)-1]
	w.discount(found)
	return found
}

func (w *watcher) discount(found denials) {
	for _, outer := range w.stack {
		outer.reported += found.number
	}
}

func (w *watcher) hasProcess(current *test) bool {
	return len(w.stack) > 0 && w.stack[len(w.stack)-1] == current
}

func (w *watcher) allow(current *test, rules []string) {
	current.Helper()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, rule := range rules {
		// Only a warning, because the same suite may run under several policies.
		if kind := w.thread.number(opRule, 0, rule); kind == ruleUnknown && rule != "all" {
			current.Logf("liveguard: the guard has no rule %q", rule)
		} else if kind == ruleFixed {
			current.Logf("liveguard: the rule %s is not waivable, and stays in force", rule)
		}
		if current.hasThread && !w.thread.allow(rule) {
			current.Fatal("liveguard: a test can waive at most 16 rules")
		}
		if w.hasProcess(current) {
			current.hasWaivedForAll = w.process.allow(rule)
		}
	}
}

func (w *watcher) end(current *test) {
	current.Helper()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	var found denials
	w.yieldTo(current.node)
	if current.hasThread {
		found = readDenials(w.thread, tallyAll, 0)
		w.thread.leave()
	}
	runtime.UnlockOSThread()
	own := found
	if w.hasProcess(current) {
		found = w.release(current).plus(found)
	}
	w.discount(own)
	delete(w.running, current.T)
	if found.number > 0 {
		current.Error(found.blame())
	}
	// No stack shows a timer that has yet to fire.
	if own.number == 0 && found.number > 0 && w.hasEnded {
		current.Log("liveguard: it came from a subtest or another goroutine. " +
			"A time.AfterFunc that an earlier test left would look the same.")
	}
	w.hasEnded = true
	if current.hasWaivedForAll && current.isParallel() {
		current.Error("liveguard: call Allow after t.Parallel, or other tests get the waiver too")
	}
	w.noteStrays()
	if w.hasStrays && !current.failPackage() {
		current.Error("liveguard: some test was denied a call, not necessarily this one")
	}
}

// close reports whether there has been a denial that no test answers for.
func (w *watcher) close() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.noteStrays()
	return w.hasStrays
}

func (w *watcher) noteStrays() {
	for tally, when := range map[int]string{
		tallyDirect: "outside any watched test, or " + sideBySide,
		tallyLate:   "in what an earlier test left running",
	} {
		found := readDenials(w.process, tally+len(w.stack)*outwards, w.strays[tally])
		w.strays[tally] += found.number
		w.noteStray(found, when)
	}
}

func (w *watcher) noteStray(found denials, when string) {
	if found.number > 0 {
		w.hasStrays = true
		fmt.Fprintln(os.Stderr, found.stray(when))
	}
}
