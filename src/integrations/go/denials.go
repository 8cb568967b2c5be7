package liveguard

// What a scope has been denied, in the words of the pytest plugin.

import "fmt"

type denials struct {
	number     int
	rule       string
	isWaivable bool
	// It takes a while, so it waits until the scope has been left and can gain no more denials.
	describe func() string
}

// readDenials leaves out the `known` ones, which have been reported.
func readDenials(s scopes, tally, known int) denials {
	number := s.denials(tally) - known
	if number <= 0 {
		return denials{}
	}
	rule, record, program := s.lastRule(tally), s.lastEvent(tally), s.program(tally)
	return denials{number, rule, s.number(opRule, 0, rule) == ruleWaivable, func() string {
		return s.apart(func() string { return describe(record, program) })
	}}
}

func (d denials) plus(later denials) denials {
	if later.number == 0 {
		return d
	}
	later.number += d.number
	return later
}

func (d denials) headline() string {
	rule := "rule " + d.rule
	if d.rule == "" {
		rule = "a guard that has ended"
	}
	if d.number == 1 {
		return "1 call was denied by " + rule
	}
	return fmt.Sprintf("%d calls were denied, the last by %s", d.number, rule)
}

// blame is the message for the test that made the calls.
func (d denials) blame() string {
	message := "liveguard: " + d.headline() + "\n"
	if target := d.describe(); target != "" {
		message += "Denied: " + target + "\n"
	}
	message += "The call was made by this test, a fixture, or something that they started. " +
		"`sudo liveguard-bpf tail` shows who.\n"
	if !d.isWaivable {
		return message + "Mock it: nothing waives this rule."
	}
	return message + fmt.Sprintf("Mock it, or, if it is meant, call liveguard.Allow(t, %q).", d.rule)
}

// stray is the message when no test answers for them.
func (d denials) stray(when string) string {
	message := "liveguard: " + when + ": " + d.headline()
	if target := d.describe(); target != "" {
		message += ": " + target
	}
	return message
}
