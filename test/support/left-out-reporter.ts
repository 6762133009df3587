import type { Reporter, TestModule } from 'vitest/node'

/** Says what a run left out, and fails the run for it when `strict`. */
export function leftOutReporter(missing: string[], strict: boolean): Reporter {
  return {
    onTestRunEnd(modules: readonly TestModule[]) {
      const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')])
      const leftOut = strict ? [...missing, ...skipped.map((test) => `skipped: ${test.fullName}`)] : missing
      if (leftOut.length === 0) return
      console.error(`Left out${strict ? ', which fails this run' : ''}:\n${leftOut.map((l) => `  - ${l}\n`).join('')}`)
      if (strict) process.exitCode = 1
    },
  }
}
