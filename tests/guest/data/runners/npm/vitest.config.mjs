export default { test: { setupFiles: ['liveguard-bpf/vitest'], include: ['vitest.case.mjs'], testTimeout: 0 } };
