import { execSync } from 'node:child_process'
import { statSync } from 'node:fs'

const changedAt = (path: string) => statSync(new URL(path, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing the peers into bench/node_modules')
  execSync('npm ci --no-audit --no-fund --loglevel=error', { cwd: import.meta.dirname, stdio: ['ignore', 2, 2] })
}

// Loaded only now, because the rig uses what was just installed.
const { runBenchmark } = await import('./rig/run.ts')
process.exitCode = (await runBenchmark()) ? 0 : 1
