import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { CronExpressionParser } from 'cron-parser'
import { type System, size } from '../rig/options.ts'
import { ratio, type Trial, type Workload } from '../rig/workload.ts'

interface Case {
  expression: string
  timezone: string
  from: string
  expected: string[]
}

/** Does what can be done ahead, and returns a function for the occurrence that follows a time. */
type Prepare = (item: Case) => (after: number) => number | null

const built: typeof import('../../src/domain/schedule/index.ts') = await import(
  new URL('../../dist/domain/schedule/index.js', import.meta.url).href
)

const cronfire: Prepare = ({ expression, timezone }) => {
  const schedule = { kind: 'cron', expression, timezone, dialect: null, startAt: null, endAt: null } as const
  return (after) => built.nextOccurrence(schedule, after)
}

const cronParser: Prepare = ({ expression, timezone }) => {
  const parsed = CronExpressionParser.parse(expression, { tz: timezone })
  return (after) => {
    parsed.reset(new Date(after))
    return parsed.next().getTime()
  }
}

function cronParserAccepts(item: Case) {
  try {
    return cronParser(item)(Date.parse(item.from)) !== null
  } catch {
    return false
  }
}

const file = new URL('../../test/domain/schedule/cases.json', import.meta.url)
const cases = (JSON.parse(readFileSync(file, 'utf8')) as Case[]).filter(
  (item) => item.expected && cronParserAccepts(item),
)

const nextTrial = (system: System, prepare: Prepare): Trial => ({
  name: `${system}, next occurrence`,
  system,
  async measure() {
    const steps = cases.flatMap((item) => {
      const next = prepare(item)
      const times = [item.from, ...item.expected].map(Date.parse)
      return times.slice(0, -1).map((after, index) => ({ next, after, expected: times[index + 1] }))
    })
    const wrong = () => steps.filter(({ next, after, expected }) => next(after) !== expected).length
    const differences = wrong()
    if (system === 'cronfire') assert.equal(differences, 0)

    const start = performance.now()
    let calls = 0
    for (; performance.now() - start < size(1000, 20); calls += steps.length) wrong()
    return { 'calls/s': (calls * 1000) / (performance.now() - start) }
  },
})

const ours = nextTrial('cronfire', cronfire)
const rival = nextTrial('cron-parser', cronParser)

export default {
  title: `every step of ${cases.length} test schedules, each parsed beforehand`,
  trials: [ours, rival],
  targets: [{ name: 'calls/s ÷ cron-parser’s', value: ratio('calls/s', ours, rival), atLeast: 10 }],
} satisfies Workload
