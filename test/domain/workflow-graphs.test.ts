import fc from 'fast-check'
import { expect, test } from 'vitest'
import { faultsOfGraph } from '../../src/domain/workflow/graph.ts'
import { reasonToSkip, resultOfRun } from '../../src/domain/workflow/outcome.ts'
import { keptSteps } from '../../src/domain/workflow/resume.ts'

/** Steps in an order in which they can run. */
const graphs = fc
  .array(
    fc.record({
      earlier: fc.uniqueArray(fc.nat(9), { maxLength: 3 }),
      when: fc.constantFrom('SUCCEEDED', 'SUCCEEDED', 'FAILED', 'ALWAYS'),
      status: fc.constantFrom('SUCCESS', 'SUCCESS', 'PARTIAL', 'FAILED', 'SKIPPED'),
    }),
    { minLength: 1, maxLength: 10, size: 'max' },
  )
  .map((steps) =>
    steps.map(({ earlier, when, status }, index) => {
      const after = earlier.filter((other) => other < index).map((other) => `s${other}`)
      return { name: `s${index}`, after, when: after.length > 0 ? when : 'SUCCEEDED', status }
    }),
  )

function play(graph, statusOf, kept = new Map()) {
  const [steps, ran] = [[], []]
  for (const step of graph) {
    const before = steps.filter(({ name }) => step.after.includes(name))
    const result = kept.get(step.name)?.result ?? reasonToSkip(step, before)
    if (!result) ran.push(step.name)
    steps.push({ ...step, result: result ?? { status: statusOf(step) } })
  }
  return { steps, ran }
}

const isGood = (status) => status === 'SUCCESS' || status === 'PARTIAL'
const check = (...given) => fc.assert(fc.property(...given), { seed: 16, numRuns: 300 })

test('a graph is accepted in any order, and an edge that closes a cycle is refused', () =>
  check(graphs, (graph) => {
    expect(faultsOfGraph(graph.toReversed())).toEqual([])
    const later = graph.findLast(({ after }) => after.length > 0) ?? graph[0]
    const earlier = later.after[0] ?? later.name
    const closed = graph.map((step) => (step.name === earlier ? { ...step, after: [...step.after, later.name] } : step))
    expect(faultsOfGraph(closed)).toEqual([expect.objectContaining({ message: expect.stringContaining(later.name) })])
  }))

test('a run fails exactly when a step that ran did, and a skip for a failure names such a step', () =>
  check(graphs, (graph) => {
    const { steps, ran } = play(graph, ({ status }) => status)
    const failed = graph.filter(({ name, status }) => ran.includes(name) && !isGood(status)).map(({ name }) => name)
    expect(resultOfRun(steps).status).toBe(failed.length > 0 ? 'FAILED' : 'SUCCESS')
    for (const { result } of steps.filter(({ result }) => result.passedOver === 'FAILURE')) {
      expect(failed.map((name) => `step ${name} failed`)).toContain(result.summary)
    }
  }))

test('a resume comes to what a fresh run would, and repeats a success only behind a step that runs again', () =>
  check(graphs, (graph) => {
    const first = play(graph, ({ status }) => status)
    const kept = keptSteps({ steps: graph.toReversed() }, { fire: { id: 'fire' }, steps: first.steps })
    const [resumed, fresh] = [play(graph, () => 'SUCCESS', kept), play(graph, () => 'SUCCESS')]
    expect([...kept.keys(), ...resumed.ran].sort()).toEqual(fresh.ran.toSorted())
    const stepNamed = (name) => graph.find((step) => step.name === name)
    const followsRerun = ({ after }) =>
      after.some((name) => resumed.ran.includes(name) || followsRerun(stepNamed(name)))
    for (const { name, result, ...step } of first.steps) {
      if (kept.has(name)) expect([isGood(result.status), followsRerun(step)]).toEqual([true, false])
      else if (isGood(result.status) && resumed.ran.includes(name)) expect(followsRerun(step)).toBe(true)
    }
  }))
