#!/bin/sh -e
mkdir -p module
cd module
echo 'module app' >go.mod
cat >app_test.go <<'END'
package app

import "testing"

func TestTemporaryFolder(t *testing.T) { t.TempDir() }
END
go test ./...
