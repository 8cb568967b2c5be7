module.exports = {
  testRunner: 'liveguard-bpf/jest',
  testMatch: ['**/jest-*.case.js'],
  testTimeout: 600000,
  transform: {},
};
