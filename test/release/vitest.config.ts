import { defineConfig } from 'vitest/config'
import { leftOutReporter } from '../support/left-out-reporter.ts'

export default defineConfig({
  test: {
    include: ['test/release/*.test.ts'],
    globalSetup: 'test/release/global-setup.ts',
    reporters: ['default', leftOutReporter([], process.env.CI === 'true')],
    // Node loads the released client as it would for a user.
    server: { deps: { external: [/released\//] } },
    maxWorkers: 2,
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 60_000, interval: 250 } },
  },
})
