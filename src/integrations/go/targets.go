package liveguard

// Words the target of a denial from the kernel's record, as include/event.h lays it out.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

type recordHead struct {
	_                                   [32]byte
	Detail                              uint32
	_                                   [3]byte
	Kind                                uint8
	_                                   uint16
	LabelBytes, ActorBytes, TargetBytes uint16
	_                                   [100]byte
	PID                                 uint32
	Name                                [16]byte
}

// endpoint is struct lg_endpoint, of include/connect.h.
type endpoint struct {
	Address  [16]byte
	Port     uint16
	_        [6]byte
	Listener [16]byte
	Path     [128]byte
}

const kindEndpoint = 9

var signalNames = strings.Fields(`0 HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM
	TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`)

// describeTarget is empty if the guard no longer has the record.
func describeTarget(s scopes, tally int) string {
	var head recordHead
	size := binary.Size(head)
	if binary.Read(bytes.NewReader(s.lastEvent(tally, 0, size)), binary.LittleEndian, &head) != nil {
		return ""
	}
	text := s.lastEvent(tally, size+int(head.LabelBytes+head.ActorBytes), int(head.TargetBytes))
	if head.Kind == kindEndpoint {
		return describeEndpoint(text)
	}
	words := split(text)
	name := split(head.Name[:])[0]
	sent := fmt.Sprint("signal ", head.Detail)
	if int(head.Detail) < len(signalNames) {
		sent = "SIG" + signalNames[head.Detail]
	}
	path := words[0]
	for _, above := range words[1:] {
		path = above + "/" + path
	}
	changed := "…/" + path // the record has it only from the protected folder on
	if path == "" {
		changed = "a protected path"
	}
	// By enum lg_kind.
	return map[uint8]string{
		0: fmt.Sprintf("%s to %d (%s)", sent, head.PID, name),
		1: sent + " to every process",
		2: "running " + words[0], // its arguments may hold secrets
		3: "changing " + changed,
		4: "writing the cgroup file " + path,
		5: fmt.Sprintf("connecting to %s (%s)", words[0], name),
		6: "the D-Bus call " + strings.Join(words[1:], " "),
		7: "passing on the variable " + words[0],
		8: fmt.Sprint("a fork past the limit of ", head.Detail),
	}[head.Kind]
}

func describeEndpoint(text []byte) string {
	var to endpoint
	if binary.Read(bytes.NewReader(text), binary.LittleEndian, &to) != nil {
		return ""
	}
	place := split(to.Path[:])[0]
	if place == "" {
		place = fmt.Sprintf("%v port %d", netip.AddrFrom16(to.Address).Unmap(), to.Port)
	}
	if listener := split(to.Listener[:])[0]; listener != "" {
		place += " (" + listener + ")"
	}
	if database := split(text[binary.Size(to):])[0]; database != "" {
		return "using the database " + database + " at " + place
	}
	return "sending to " + place
}

// split makes of each string one line of plain text, in which no CI runner finds a command.
func split(text []byte) []string {
	words := strings.Split(strings.TrimRight(string(text), "\x00"), "\x00")
	for i, word := range words {
		quoted := strconv.Quote(word)
		words[i] = strings.ReplaceAll(quoted[1:len(quoted)-1], "##[", `#\x23[`)
	}
	return words
}
