package liveguard

// What package testing knows, and does not export. If a later Go renames one of these fields, fewer
// tests are blamed, and never a wrong one.

import (
	"reflect"
	"testing"
	"unsafe"
)

// node is a test's `common` part, by which tests point at each other.
type node struct{ reflect.Value }

func nodeOf(t *testing.T) node {
	return node{reflect.ValueOf(t).Elem().FieldByName("common")}
}

func (n node) field(name string) reflect.Value {
	if !n.IsValid() {
		return reflect.Value{}
	}
	return n.FieldByName(name)
}

func (n node) parent() node {
	return node{reflect.Indirect(n.field("parent"))}
}

func (n node) is(other node) bool {
	return n.IsValid() && other.IsValid() && n.UnsafeAddr() == other.UnsafeAddr()
}

func (n node) isWithin(outer node) bool {
	return n.IsValid() && (n.is(outer) || n.parent().isWithin(outer))
}

// isParallel reports whether it has called Parallel, which lists it with its parent.
func (n node) isParallel() bool {
	listed := n.parent().field("sub")
	if listed.Kind() != reflect.Slice {
		return true
	}
	for i := 0; i < listed.Len(); i++ {
		if n.is(node{listed.Index(i).Elem().FieldByName("common")}) {
			return true
		}
	}
	return false
}

// runsAlone reports whether neither it nor a test above it is parallel.
func (n node) runsAlone() bool {
	above := n.parent()
	return !n.isParallel() && (!above.parent().IsValid() || above.runsAlone())
}

// hasWaitingSiblings reports whether parallel tests will start once it, or a later one, has.
func (n node) hasWaitingSiblings() bool {
	listed := n.parent().field("sub")
	return listed.Kind() != reflect.Slice || listed.Len() > 0
}

// failPackage fails the nameless test above all others. It reports whether there is one.
func (n node) failPackage() bool {
	if n.parent().IsValid() {
		return n.parent().failPackage()
	}
	if !n.IsValid() {
		return false
	}
	root, ok := exposed(n.Value).(interface{ Fail() })
	if ok {
		root.Fail()
	}
	return ok
}

// testsOf gives the list that m.Run will go through.
func testsOf(m *testing.M) []testing.InternalTest {
	if field := reflect.ValueOf(m).Elem().FieldByName("tests"); field.IsValid() {
		if tests, ok := exposed(field).(*[]testing.InternalTest); ok {
			return *tests
		}
	}
	return nil
}

// exposed is a pointer to an unexported field.
func exposed(field reflect.Value) any {
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Interface()
}
