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

/** Every test of these starts server processes. Two files stay in `npm test`, to try the built server. */
const LONG_FILES = ['test/e2e/!(serve|crash).test.ts']

const filesIn = (...folders: string[]) => folders.map((folder) => `test/${folder}/**/*.test.{ts,tsx}`)

// `npm test` is the mode "quick". Any other run, as of one file, leaves nothing out.
export default defineConfig(({ mode }) => {
  const quick = mode === 'quick'

  const project = (name: string, include: string[], exclude: string[] = []): TestProjectInlineConfiguration => ({
    // Without the alias, graphql is loaded twice: as a module by our code and as CommonJS by libraries.
    resolve: { alias: [{ find: /^graphql$/, replacement: createRequire(import.meta.url).resolve('graphql') }] },
    test: {
      name,
      include,
      exclude: quick ? [...exclude, ...LONG_FILES] : exclude,
      tags: [{ name: 'long', description: 'Takes several seconds, so it is left to `npm run test:all`.' }],
      provide: { backend: name === 'postgres' ? 'postgres' : 'embedded', quick },
      setupFiles: 'test/support/keep-compiled.ts',
      // Loading the server anew for each file would take longer than most files' tests.
      isolate: false,
      testTimeout: 120_000,
      hookTimeout: 120_000,
      expect: { poll: { timeout: 30_000 } },
    },
  })

  return {
    test: {
      globalSetup: 'test/support/global-setup.ts',
      reporters: quick ? ['default'] : ['default', leftOutReporter(missing, strict)],
      // Vitest would use one worker on two cores, and these tests mostly wait on sockets and disks.
      maxWorkers: Math.min(Math.max(availableParallelism() - 1, 3), 6),
      projects: [
        project('main', filesIn('**'), filesIn('api', 'postgres', 'browser', 'release')),
        project('embedded', filesIn('api')),
        ...(postgres && !quick ? [project('postgres', filesIn('api', 'postgres'))] : []),
        ...(chromium && !quick ? [project('browser', filesIn('browser'))] : []),
      ],
    },
  }
})
