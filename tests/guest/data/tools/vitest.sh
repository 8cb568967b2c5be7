#!/bin/sh -e
echo '{"type": "module", "scripts": {"test": "vitest run"}}' >package.json
echo 'import { expect, test } from "vitest"; test("adds", () => expect(1 + 1).toBe(2));' >a.test.ts
npm test
