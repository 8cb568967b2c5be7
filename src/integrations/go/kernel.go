package liveguard

// The requests of docs/reference.md. Each is a symbolic link that the guard answers with an errno.

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	answerBase = 2048
	countBits  = 10
	labelMax   = 255

	flagAllowAll = 2
	flagRevoke   = 4
	flagApart    = 8
)

const (
	opPing      = 1
	opEnter     = 2
	opLeave     = 3
	opDenials   = 4
	opLastRule  = 5
	opRule      = 7
	opLastEvent = 9
	opAllow     = 10
	opProgram   = 12
)

const (
	tallyAll    = 0
	tallyLate   = 2 // by what outlived an inner scope
	tallyDirect = 3 // in no inner scope

	// Added to a tally, it steps to the scope around this one.
	outwards = 1 << 8
)

const (
	ruleUnknown = iota
	ruleFixed
	ruleWaivable
)

var errNoGuard = errors.New("no guard is active")

// scopes are those of the calling thread, or those of its whole process.
type scopes struct {
	link      string
	ofProcess int
}

func connect() (thread, process scopes, isGuarded bool) {
	if runtime.GOOS != "linux" {
		return
	}
	for _, folder := range []string{"/dev/shm", "/tmp", os.TempDir()} {
		thread.link = fmt.Sprintf("%s/.liveguard-%d-%d", folder, os.Getpid(), time.Now().UnixNano())
		if _, err := thread.ask(opPing, 0, ""); err == nil || err == errNoGuard {
			return thread, scopes{thread.link, 1}, err == nil
		}
	}
	return
}

func (s scopes) ask(op, flags int, argument any) (int, error) {
	target := fmt.Sprintf("/dev/null/liveguard/%d/%d/%d/%v", s.ofProcess, op, flags, argument)
	err := os.Symlink(target, s.link)
	if err == nil {
		_ = os.Remove(s.link)
		return 0, errNoGuard
	}
	var errno syscall.Errno
	if errors.As(err, &errno) && errno >= answerBase {
		return int(errno - answerBase), nil
	}
	return 0, errors.Unwrap(err)
}

// number is the answer, or 0 once the guard is gone.
func (s scopes) number(op, flags int, argument any) int {
	answer, _ := s.ask(op, flags, argument)
	return answer
}

// enter reports whether there was room.
func (s scopes) enter(label string) bool {
	if len(label) > labelMax {
		label = strings.ToValidUTF8(label[:labelMax], "")
	}
	_, err := s.ask(opEnter, 0, label)
	return err == nil
}

// leave ends the waivers of what was started in the scope, and stays there.
func (s scopes) leave() {
	s.number(opLeave, flagRevoke, "")
}

// allow reports whether there was room.
func (s scopes) allow(rule string) bool {
	flags := 0
	if rule == "all" {
		flags = flagAllowAll
	}
	_, err := s.ask(opAllow, flags, rule)
	return err != syscall.E2BIG
}

func (s scopes) denials(tally int) int {
	part := func(index int) int { return s.number(opDenials, tally, index) << (index * countBits) }
	for {
		high, low := part(2)|part(1), part(0)
		if high == part(2)|part(1) {
			return high | low
		}
	}
}

// read goes on until an answer is less than `least`.
func (s scopes) read(op, tally, least int) (bytes []byte) {
	for {
		next, err := s.ask(op, tally, len(bytes))
		if err != nil || next < least {
			return bytes
		}
		bytes = append(bytes, byte(next))
	}
}

func (s scopes) lastRule(tally int) string { return string(s.read(opLastRule, tally, 1)) }

// lastEvent is the record of the last denial, if the guard still has it.
func (s scopes) lastEvent(tally int) []byte { return s.read(opLastEvent, tally, 0) }

// program is the path of the liveguard-bpf that made the guard of that denial.
func (s scopes) program(tally int) string { return string(s.read(opProgram, tally, 1)) }

// apart is for our own calls, whose denial no test must answer for.
func (s scopes) apart(call func() string) string {
	thread := scopes{link: s.link}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if _, err := thread.ask(opEnter, flagApart, "liveguard"); err == nil {
		defer thread.leave()
	}
	return call()
}
