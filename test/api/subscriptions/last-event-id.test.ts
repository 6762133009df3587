import { expect, test } from 'vitest'
import { createJobs } from '../../support/jobs.ts'
import { newAgent, runNow } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { append } from '../logs/support.ts'

test('server-sent events have their cursors as ids, and Last-Event-ID goes before after', async () => {
  const server = await startServer()
  const start = await server.eventCursor()
  await createJobs(server, [{ name: 'a' }, { name: 'b' }, { name: 'c' }])

  async function read(field, last, headers = {}) {
    const response = await fetch(`${server.url}/graphql?query=${encodeURIComponent(`subscription { ${field} }`)}`, {
      headers: { accept: 'text/event-stream', authorization: `Bearer ${server.token}`, ...headers },
    })
    let text = ''
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      text += chunk
      if (text.includes(last)) break
    }
    return text
  }
  const eventsIn = (text) =>
    [...text.matchAll(/^event: next\ndata: (.*)\nid: (.*)\n\n/gm)].map(([, data, id]) => {
      const { cursor, cronJob } = JSON.parse(data).data.cronJobChanged
      return { id, cursor, name: cronJob.name }
    })
  const jobs = (more = '') => `cronJobChanged(after: "${start}") { ${more} cronJob { name } }`

  const all = eventsIn(await read(jobs('cursor'), '"c"'))
  expect(all.map(({ name, id }) => [name, id])).toEqual(all.map(({ cursor }, index) => ['abc'[index], cursor]))
  expect(all).toHaveLength(3)
  const rest = eventsIn(await read(jobs(), '"c"', { 'last-event-id': all[0].id, accept: '*/*' }))
  expect(rest).toEqual(all.slice(1).map(({ id, name }) => ({ id, name })))

  expect(await read(jobs(), 'BAD_CURSOR', { 'last-event-id': '17' })).toContain('BAD_CURSOR')
  expect(await read('schedulerChanged { alive }', 'alive')).not.toContain('id:')
  expect(await read(jobs(), '"c"', { accept: 'multipart/mixed' })).not.toContain('\nid:')

  const agent = await newAgent(server)
  const fire = await runNow(server, await server.createJob({ target: agent.target }))
  const [claim] = await agent.claim()
  for (const line of ['one\n', 'two\n', 'three\n']) await append(agent, claim, line)
  const chunksIn = (text) =>
    [...text.matchAll(/^data: (.*)\nid: (.*)\n\n/gm)].map(([, data, id]) => [
      JSON.parse(data).data.logAppended.text,
      id,
    ])
  const log = (more = '') => `logAppended(id: "${fire.id}" ${more}) { text }`
  const [one, two, three] = chunksIn(await read(log(), 'three'))
  expect(chunksIn(await read(log(`after: "${one[1]}"`), 'three'))).toEqual([two, three])
  expect(chunksIn(await read(log(`after: "${one[1]}"`), 'three', { 'last-event-id': two[1] }))).toEqual([three])
})
