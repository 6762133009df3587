import { createRequire } from 'node:module'
import { availableParallelism } from 'node:os'
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config'
import { leftOutReporter } from './test/support/left-out-reporter.ts'
import { findChromium, findPgBouncer, findPostgres } from './test/support/programs.ts'

const [postgres, pgbouncer, chromium] = [findPostgres(), findPgBouncer(), findChromium()]
const strict = process.env.CI === 'true' || process.env.CRONFIRE_TEST_EVERYTHING === '1'

const missing = [
  !postgres && 'every test on a PostgreSQL server: initdb was not found on the PATH or through pg_config',
  !pgbouncer && 'the tests behind PgBouncer: pgbouncer was not found on the PATH',
  !chromium && 'the browser tests: chromium was not found on the PATH, and CHROMIUM is not set',
].filter((line) => line !== false)

function project(name: string, folders: string[], except: string[] = []): TestProjectInlineConfiguration {
  const files = (folder: string) => `${folder}/**/*.test.{ts,tsx}`
  return {
    // Without the alias, graphql is loaded twice: as a module by our code and as CommonJS by libraries.
    resolve: { alias: [{ find: /^graphql$/, replacement: createRequire(import.meta.url).resolve('graphql') }] },
    test: {
      name,
      include: folders.map(files),
      exclude: except.map(files),
      provide: { backend: name === 'postgres' ? 'postgres' : 'embedded' },
      setupFiles: 'test/support/keep-compiled.ts',
      // Loading the server anew for each file would take longer than most files' tests.
      isolate: false,
      testTimeout: 120_000,
      hookTimeout: 120_000,
      expect: { poll: { timeout: 30_000 } },
    },
  }
}

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    reporters: ['default', leftOutReporter(missing, strict)],
    // Vitest would use one worker on two cores, and these tests mostly wait on sockets and disks.
    maxWorkers: Math.min(Math.max(availableParallelism() - 1, 3), 6),
    projects: [
      project('main', ['test'], ['test/api', 'test/postgres', 'test/browser', 'test/release']),
      project('embedded', ['test/api']),
      ...(postgres ? [project('postgres', ['test/api', 'test/postgres'])] : []),
      ...(chromium ? [project('browser', ['test/browser'])] : []),
    ],
  },
})
