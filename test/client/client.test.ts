import { parse } from 'graphql'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { mutationDocuments, queryDocuments, subscriptionDocuments } from '../../src/client/generated/graphql.ts'
import { createClient, RefusedError } from '../../src/client/index.ts'
import { until } from '../support/api.ts'
import { freePort } from '../support/daemon.ts'
import { startServer } from '../support/server.ts'

const job = {
  name: 'greeting',
  schedule: { interval: { everySeconds: 3600 } },
  target: { message: { conversationId: 'room', text: 'hello' } },
}

async function connected(options = {}) {
  const server = await startServer(options)
  return { server, client: createClient({ url: server.url, token: server.token }) }
}

describe('the client, against a server', () => {
  it('creates a job and reads it back, by method, by text and by syntax tree', async () => {
    const { client } = await connected()
    const expiresAt = new Date('2099-01-01T00:00:00Z')
    const { cronJob } = await client.createCronJob({ job: { ...job, expiresAt } })
    expect(cronJob).toMatchObject({ expiresAt: expiresAt.toISOString(), target: { text: 'hello' } })
    expect(await client.cronJobs({ first: 100 })).toMatchObject({ nodes: [cronJob], totalCount: 1 })
    const text = 'query($id: ID!) { cronJob(id: $id) { name } }'
    for (const document of [text, parse(text)]) {
      expect(await client.request(document, { id: cronJob.id })).toEqual({ cronJob: { name: 'greeting' } })
    }
  })

  it('can run every query that needs no argument, at the largest page size', async () => {
    const { client } = await connected()
    await client.createCronJob({ job })
    const fields = Object.keys(queryDocuments).filter((field) => !String(queryDocuments[field]).includes('!'))
    expect(fields).toContain('fires')
    for (const field of fields) expect(await client[field]({ first: 100 }), field).toBeDefined()
  })

  it('has documents that ask for userErrors, and for cursors wherever a subscription can resume', () => {
    for (const document of Object.values(mutationDocuments)) expect(String(document)).toContain('userErrors')
    const resumable = Object.values(subscriptionDocuments)
      .map(String)
      .filter((text) => text.includes('$after'))
    expect(resumable).not.toEqual([])
    for (const text of resumable) expect(text).toMatch(/\bcursor\b/)
  })

  it('throws a refusal from a method, and leaves it in the result of a request', async () => {
    const { client } = await connected()
    const input = { job: { ...job, schedule: { cron: { expression: '61 * * * *' } } } }
    const error = await client.createCronJob(input).catch((error) => error)
    expect(error).toBeInstanceOf(RefusedError)
    expect(error.code).toBe('INVALID_INPUT')
    expect(error.message).toMatch(/^input\.job\.schedule\.cron\.expression: .*61/)
    const { createCronJob } = await client.request(mutationDocuments.createCronJob, { input })
    expect(createCronJob.userErrors).toEqual(error.userErrors)
  })

  it('names a wrong token and a wrong field, in requests and subscriptions alike', async () => {
    const { server, client } = await connected()
    const stranger = createClient({ url: server.url, token: 'wrong' })
    await expect(stranger.viewer()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' })
    await expect(stranger.cronJobChanged().next()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' })
    await expect(client.request('{ nothing }')).rejects.toThrow('Cannot query field "nothing"')
    await expect(client.subscribe('subscription { nothing }').next()).rejects.toThrow('"nothing"')
    await expect(client.subscribe('subscription {').next()).rejects.toThrow('Syntax Error')
    await expect(client.cronJobChanged({ after: 'nonsense' }).next()).rejects.toMatchObject({ code: 'BAD_CURSOR' })
  })
})

describe('a subscription', () => {
  function collect(client, variables) {
    const stop = new AbortController()
    const onRetry = vi.fn()
    const names = []
    const ended = (async () => {
      for await (const event of client.cronJobChanged(variables, { signal: stop.signal, onRetry })) {
        names.push(event.cronJob.name)
      }
    })()
    onTestFinished(() => stop.abort())
    return { names, onRetry, ended, stop: () => stop.abort() }
  }

  it('misses and repeats nothing across a restart, and ends at its signal', async () => {
    const port = await freePort()
    const { server, client } = await connected({ port })
    const after = await client.eventCursor()
    await server.createJob({ name: 'before' })
    const { names, onRetry, ended, stop } = collect(client, { after })
    await until(() => names.length === 1)

    await server.restart({ port: 0 })
    await server.createJob({ name: 'while away' })
    await until(() => onRetry.mock.calls.length > 0)
    await server.restart({ port })
    await server.createJob({ name: 'after' })

    await until(() => names.includes('after'))
    stop()
    await ended
    expect(names).toEqual(['before', 'while away', 'after'])
  })

  it('ends when the fire that it follows has ended', async () => {
    const { server, client } = await connected()
    const { id, version } = await server.createJob()
    const { fire } = await server.confirm('runCronJobNow', { id, expectedVersion: version })
    await until(async () => (await server.fire(fire.id)).result)
    const pulses = client.fireHeartbeat({ id: fire.id })
    onTestFinished(() => pulses.return())
    expect(await pulses.next()).toMatchObject({ value: { status: 'FINISHED' } })
    expect(await pulses.next()).toMatchObject({ done: true })
  })

  it('fails, instead of connecting again, when it is too large', async () => {
    const { client } = await connected()
    const events = client.cronJobChanged({ cronJobIds: ['x'.repeat(20_000_000)] })
    await expect(events.next()).rejects.toMatchObject({ code: 'REQUEST_TOO_LARGE' })
  })

  it('fails when its token is revoked', async () => {
    const { server } = await connected()
    const viewer = await server.principal('VIEWER')
    const statuses = createClient({ url: server.url, token: viewer.token }).schedulerChanged()
    expect((await statuses.next()).value).toMatchObject({ suspended: false })
    await server.mutate('revokePrincipal', { id: viewer.id })
    const drain = async () => {
      for await (const _ of statuses);
    }
    await expect(drain()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' })
  })
})
