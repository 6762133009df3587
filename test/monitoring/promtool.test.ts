import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { get } from '../api/operations/support.ts'
import { runNow } from '../support/jobs.ts'
import { findProgram } from '../support/programs.ts'
import { startServer } from '../support/server.ts'

const program = findProgram('promtool')
const RULES = 'monitoring/alerts.yml'

function promtool(args, input = '') {
  const { status, stdout, stderr } = spawnSync(program, args, { input, encoding: 'utf8' })
  expect(status, stdout + stderr).toBe(0)
}

test.skipIf(!program)('the alert rules are valid, and fire when they should and only then', () => {
  promtool(['check', 'rules', '--lint-fatal', RULES])
  promtool(['test', 'rules', 'test/monitoring/alert-cases.yml'])
})

test.skipIf(!program)(
  'Prometheus reads the metrics, which have every series that a rule or the manual names',
  async () => {
    const server = await startServer()
    await runNow(server, await server.createJob({ name: 'a "quoted" \\ name} 1', labels: ['metrics'] }))
    const text = await (await get(server, '/metrics')).text()
    promtool(['check', 'metrics'], text)

    const named = [RULES, 'docs/monitoring.md'].flatMap((file) => readFileSync(file, 'utf8').match(/\bcronfire_\w+/g))
    expect(text.match(/(?<=^# TYPE )\w+/gm)).toEqual(expect.arrayContaining(named))
  },
)
