import { expect, test } from 'vitest'
import { oversized, tooComplex, wordy } from '../api/limits/excesses.ts'
import { ask, createHeavyJobs, MiB, PAYLOAD, repeat, TRANSPORTS, times } from '../api/limits/support.ts'
import { startWithSmallHeap } from '../support/small-heap.ts'

test('past each limit the refusal is clear, and the same on every transport', async () => {
  const server = await startWithSmallHeap()
  for (const transport of TRANSPORTS) {
    const isSocket = transport === 'WebSocket'
    for (const [body, words] of oversized()) {
      const { code, status, message } = await ask(transport, server, body)
      expect.soft([code, status], words).toEqual(isSocket ? [1009, undefined] : ['REQUEST_TOO_LARGE', 413])
      // At its own limit, ws closes with the code alone.
      if (!(isSocket && body.length > 8 * MiB)) expect.soft(message).toContain(words)
    }
    for (const [operation, words] of tooComplex()) {
      expect
        .soft(await ask(transport, server, operation), `${transport}: ${operation.query.slice(0, 60)}`)
        .toMatchObject({ data: undefined, code: 'QUERY_TOO_COMPLEX', message: expect.stringContaining(words) })
    }
    for (const operation of wordy()) {
      const { code, message } = await ask(transport, server, operation)
      expect.soft(code, message).toMatch(/^(GRAPHQL_VALIDATION_FAILED|INVALID_INPUT)$/)
      expect.soft(message.length).toBeLessThan(1100)
    }
  }
  expect(server.output.stderr).not.toContain('A request failed')
}, 300_000)

test('many maximal requests at once are each answered or told to wait, within a 512 MB heap', async () => {
  const server = await startWithSmallHeap()
  await createHeavyJobs(server, 50)
  const create = (
    payload,
  ) => `mutation($v: JSON) { createCronJob(input: { job: { name: "n", schedule: { interval: { everySeconds: 9 } },
    target: { webhook: { url: "http://127.0.0.1:1/", payload: ${payload} } } } }) { userErrors { code } } }`
  const maximal = [
    { query: create('$v'), variables: { v: [times(240_000, () => ({})), 'é€'.repeat(1_400_000)] } },
    { query: create(`[$v ${'1 '.repeat(240_000)} "${'\\n'.repeat(2_000_000)}"]`) },
    { query: `{ cronJobs { nodes { a: ${PAYLOAD} b: ${PAYLOAD} } } }` },
    { query: `{ ${repeat(6, (n) => `a${n}: cronJobs { nodes { id } }`)} }` },
  ]
  for (const operation of maximal) {
    const body = JSON.stringify(operation)
    const answers = await Promise.all(times(12, (n) => ask(TRANSPORTS[n % 3], server, body)))
    expect(
      answers.filter(({ code }) => code && code !== 'RATE_LIMITED'),
      body.slice(0, 80),
    ).toEqual([])
    await server.reaches({ cronfire_request_memory_bytes: 0 })
    expect((await ask('HTTP', server, body)).message).toBeUndefined()
  }
  expect(server.output.stderr).not.toContain('A request failed')
}, 300_000)
