import { expect, test } from 'vitest'
import { codesOf, newAgent } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const ANSWERS = 'results { fire { id result { status summary } lateResult { status } } userErrors { code field } }'

test('of many results each is stored or refused by itself, and sending them twice changes nothing', async () => {
  const server = await startServer()
  const [agent, other] = [await newAgent(server), await newAgent(server)]
  const [good, stopped, bad] = [await agent.startRun(), await agent.startRun(), await agent.startRun()]
  const foreign = await other.startRun()
  await server.confirm('stopFire', { id: stopped.fire.id })
  const result = ({ claimToken }, summary = 'done') => ({ claimToken, status: 'SUCCESS', summary })
  const results = [good, good, stopped, foreign].map((run) => result(run))
  results.push(result(bad, 'x'.repeat(10_001)), result(bad, 'a\0'))

  const answer = await agent.mutate('recordRunResults', { results }, ANSWERS)
  const refused = (code, index, field) => ({ userErrors: [{ code, field: ['input', 'results', `${index}`, field] }] })
  const stored = { fire: { id: good.fire.id, result: { status: 'SUCCESS', summary: 'done' } }, userErrors: [] }
  expect(answer.results).toMatchObject([
    stored,
    stored,
    { ...refused('CLAIM_LOST', 2, 'claimToken'), fire: { lateResult: { status: 'SUCCESS' } } },
    { ...refused('NOT_FOUND', 3, 'claimToken'), fire: null },
    refused('INVALID_INPUT', 4, 'summary'),
    refused('INVALID_INPUT', 5, 'summary'),
  ])
  expect(await agent.mutate('recordRunResults', { results }, ANSWERS)).toEqual(answer)
  expect((await server.job(good.job.id)).runCount).toBe(1)

  const tooMany = await agent.attempt('recordRunResults', { results: Array(1001).fill(result(bad)) })
  expect(codesOf(tooMany)).toEqual(['INVALID_INPUT'])
  for (const { fire } of [bad, foreign]) expect((await server.fire(fire.id)).status).toBe('RUNNING')
})
