import { readFileSync } from 'node:fs'
import { Client, subscriptionExchange } from 'urql'
import { expect, onTestFinished, test } from 'vitest'
import WebSocket from 'ws'
import { createLiveClient } from '../../src/client/live.ts'
import { scrape } from '../api/operations/support.ts'
import { HOUR, until } from '../support/api.ts'
import { freePort } from '../support/daemon.ts'
import { startServer } from '../support/server.ts'
import { signIn } from '../support/tenants.ts'

const JOBS = 'subscription ($after: String) { cronJobChanged(after: $after) { cursor cronJob { name } } }'

function connect(server, token) {
  const retryWait = () => new Promise((resolve) => setTimeout(resolve, 20))
  const url = `${server.url.replace('http', 'ws')}/graphql`
  const client = createLiveClient({ url, token, webSocketImpl: WebSocket, retryWait })
  onTestFinished(() => Promise.resolve(client.dispose()).catch(() => {}))
  return client
}

function follow(client, query = JOBS, variables = undefined) {
  const heard = []
  const leave = client.subscribe(
    { query, variables },
    {
      next: ({ data, errors }) => heard.push(errors?.[0].extensions.code ?? data.cronJobChanged.cronJob.name),
      error: (error) => heard.push(error.code ?? error.message),
      complete: () => heard.push('complete'),
    },
  )
  return { heard, leave }
}

const subscribers = (server, count) => until(async () => (await scrape(server)).cronfire_subscribers === count)

test('it misses and repeats nothing across restarts, be they before or after its first event', {
  tags: 'long',
}, async () => {
  const port = await freePort()
  const server = await startServer({ port })
  const client = connect(server, server.token)
  const variables = Object.freeze({ after: await server.eventCursor() })
  const [fresh, given] = [follow(client), follow(client, JOBS, variables)]
  const iterated = client.iterate({ query: JOBS })
  const first = iterated.next()
  const inUrql = []
  const [, recipe] = /\/\/ urql\n(.*?)```/s.exec(readFileSync('docs/building-a-dashboard.md', 'utf8'))
  const exchange = new Function('subscriptionExchange', 'live', `return ${recipe}`)(subscriptionExchange, client)
  new Client({ url: server.url, exchanges: [exchange] })
    .subscription(JOBS, {})
    .subscribe(({ data }) => inUrql.push(data?.cronJobChanged.cronJob.name))
  for (const name of ['a', 'b']) {
    await subscribers(server, 4)
    await server.restart({ port: await freePort() })
    await server.createJob({ name })
    await server.restart({ port })
    await until(() => fresh.heard.includes(name) && given.heard.includes(name) && inUrql.includes(name))
  }
  expect(inUrql).toEqual(['a', 'b'])
  expect([fresh.heard, given.heard]).toEqual([
    ['a', 'b'],
    ['a', 'b'],
  ])
  const results = [await first, await iterated.next()]
  expect(results.map(({ value }) => value.data.cronJobChanged.cronJob.name)).toEqual(['a', 'b'])
  await iterated.return()
  fresh.leave()
  await subscribers(server, 2)
})

test('it replaces an expired token, waits for one that cannot be had yet, and ends with a reason otherwise', {
  tags: 'long',
}, async () => {
  const server = await startServer()
  const issue = async () => (await signIn(server, 'alice', 'EDITOR', { expiresInSeconds: 600 })).token
  let asked = 0
  const renewing = connect(server, () => (++asked === 2 ? Promise.reject(new Error('away')) : issue()))
  const [one, two, fixed] = [follow(renewing), follow(renewing), follow(connect(server, await issue()))]
  await subscribers(server, 3)
  await server.advance(HOUR)
  await until(() => asked >= 3)
  await server.inTenant('alice').createJob({ name: 'later' })
  await expect.poll(() => [one.heard, two.heard, fixed.heard]).toEqual([['later'], ['later'], [4403]])

  const admin = connect(server, server.token)
  const cursorless = follow(admin, JOBS.replace('cursor', ''), { after: 'e0' })
  const lost = follow(admin, JOBS, { after: 'e999999' })
  await expect
    .poll(() => [cursorless.heard, lost.heard])
    .toEqual([[expect.stringContaining('must select cursor')], ['BAD_CURSOR', 'complete']])
})
