package liveguard

// Has liveguard-bpf put the kernel's record of a denial into words.

import (
	"io"
	"os"
	"os/exec"
	"strings"
)

// describe is empty if there is no whole record. `program` is the one that made the guard.
func describe(record []byte, program string) string {
	if len(record) == 0 {
		return ""
	}
	for _, candidate := range []string{program, "liveguard-bpf"} {
		if words, err := runDescribe(candidate, record); err == nil {
			return strings.TrimSuffix(string(words), "\n")
		}
	}
	return "something that only the log can name, since liveguard-bpf cannot be run from here"
}

// With pipes, os/exec starts no goroutine, which the next test could take for a leftover.
func runDescribe(program string, record []byte) ([]byte, error) {
	question, sink, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer question.Close()
	_, err = sink.Write(record) // any pipe has room for it
	sink.Close()
	if err != nil {
		return nil, err
	}
	command := exec.Command(program, "describe")
	command.Stdin = question
	command.Env = []string{} // so no rule about variables can refuse it
	answer, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	words, err := io.ReadAll(answer)
	_ = command.Wait() // one that fails prints nothing
	return words, err
}
