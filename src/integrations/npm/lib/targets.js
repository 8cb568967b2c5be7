'use strict';
// Words the target of a denial from the kernel's record, as include/event.h lays it out.

const { SocketAddress } = require('node:net');
const { constants } = require('node:os');

const Offset = { DETAIL: 32, KIND: 39, LABEL: 42, ACTOR: 44, TARGET: 46, PID: 148, NAME: 152 };
const HEAD_BYTES = 168;
const KIND_ENDPOINT = 9;
// In struct lg_endpoint, of include/connect.h.
const Endpoint = { PORT: 16, LISTENER: 24, PATH: 40, DATABASE: 168 };

/**
 * @param {(offset: number, count: number) => Buffer} read gives bytes of the record
 * @returns {string} empty if the guard no longer has it
 */
function describe(read) {
  const head = read(0, HEAD_BYTES);
  if (head.length < HEAD_BYTES) return '';
  const start = HEAD_BYTES + head.readUInt16LE(Offset.LABEL) + head.readUInt16LE(Offset.ACTOR);
  const text = read(start, head.readUInt16LE(Offset.TARGET));
  if (head.readUInt8(Offset.KIND) === KIND_ENDPOINT) return describeEndpoint(text);
  const words = split(text);
  const [name] = split(head.subarray(Offset.NAME));
  const detail = head.readUInt32LE(Offset.DETAIL);
  const sent = Object.entries(constants.signals).find(([, number]) => number === detail)?.[0] ??
    `signal ${detail}`;
  const path = [...words].reverse().join('/');
  // In the order of enum lg_kind.
  return [
    `${sent} to ${head.readUInt32LE(Offset.PID)} (${name})`,
    `${sent} to every process`,
    `running ${words[0]}`, // its arguments may hold secrets
    // The record has the path only from the protected folder on.
    path ? `changing …/${path}` : 'changing a protected path',
    `writing the cgroup file ${path}`,
    `connecting to ${words[0]} (${name})`,
    `the D-Bus call ${words.slice(1).join(' ')}`,
    `passing on the variable ${words[0]}`,
    `a fork past the limit of ${detail}`,
  ][head.readUInt8(Offset.KIND)] ?? '';
}

/** @param {Buffer} text */
function describeEndpoint(text) {
  if (text.length < Endpoint.DATABASE) return '';
  const groups = text.toString('hex', 0, Endpoint.PORT).replace(/(.{4})(?!$)/g, '$1:');
  const { address } = new SocketAddress({ address: groups, family: 'ipv6' });
  const [listener] = split(text.subarray(Endpoint.LISTENER, Endpoint.PATH));
  const [database] = split(text.subarray(Endpoint.DATABASE));
  const place = split(text.subarray(Endpoint.PATH, Endpoint.DATABASE))[0] ||
    `${address.replace(/^::ffff:(?=.*\.)/, '')} port ${text.readUInt16LE(Endpoint.PORT)}`;
  return (database ? `using the database ${database} at ${place}` : `sending to ${place}`) +
    (listener && ` (${listener})`);
}

/**
 * Each string becomes one line of plain text, in which no CI runner finds a command.
 * @param {Buffer} strings
 */
function split(strings) {
  const escape = (/** @type {string} */ each) => `\\u{${each.codePointAt(0)?.toString(16)}}`;
  return strings.toString().replace(/\0+$/, '').split('\0').map(
    (word) => word.replaceAll('##[', '#\\x23[').replace(/[\p{C}\p{Zl}\p{Zp}]/gu, escape));
}

module.exports = { describe };
