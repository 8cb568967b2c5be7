// Takes a prebuilt program, and lets root run it only if it has one of the given checksums.
'use strict';

const { spawnSync } = require('node:child_process');
const crypto = require('node:crypto');
const fs = require('node:fs');

const ARCHES = { x64: 'amd64', arm64: 'arm64' };
// Alone, as a release's page shows it, or as a line of SHA256SUMS.
const CHECKSUM = /^(?:sha256:)?([0-9a-f]{64})(?:\s|$)/;

/** @type {(source: string) => boolean} */
function isUrl(source) {
  return /^https?:\/\//i.test(source);
}

/** @type {(source: string) => string} */
function forThisMachine(source) {
  return source.replaceAll('{arch}', ARCHES[process.arch] ?? process.arch);
}

/** @type {(line: string) => string} */
function parseChecksum(line) {
  const checksum = CHECKSUM.exec(line.toLowerCase())?.[1];
  if (!checksum) throw new Error(`the input sha256 takes 64 hex digits a line, not "${line}"`);
  return checksum;
}

/** curl, unlike fetch(), goes through the runner's proxy.
 * @type {(url: string, file: string) => void} */
function download(url, file) {
  const { error, status, stderr } = spawnSync('curl', [
    '--fail', '--silent', '--show-error', '--location', '--globoff', '--retry', '3',
    '--max-time', '300', '--output', file, url,
  ], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`cannot download ${url}: ${error?.message ?? stderr.trim()}`);
}

/** Puts a URL's or a path's program at `file`.
 * @type {(source: string, lines: string[], file: string) => void} */
function install(source, lines, file) {
  const wanted = lines.map(parseChecksum);
  if (!wanted.length) throw new Error('the input binary is a URL, so the input sha256 is required.');
  (isUrl(source) ? download : fs.copyFileSync)(source, file);
  const found = crypto.createHash('sha256').update(fs.readFileSync(file)).digest('hex');
  if (!wanted.includes(found)) {
    fs.rmSync(file);
    throw new Error(`${source} has the checksum ${found}, which the input sha256 does not list.`);
  }
  fs.chmodSync(file, 0o755);
}

module.exports = { forThisMachine, install, isUrl };
