import { once } from 'node:events'
import { simpleParser } from 'mailparser'
import { SMTPServer } from 'smtp-server'
import { onTestFinished } from 'vitest'
import { pushDigests } from '../../src/engine/delivery/push-digests.ts'
import { MINUTE, until } from './api.ts'
import { startReceiver } from './receiver.ts'
import { finishNext } from './runs.ts'

export const ROUTING_KEY = 'a1'.repeat(16)

/** A real mail server on loopback, closed when the test ends. `refuse` may give a reply code for an address. */
export async function startMailServer({ refuse = (_address) => null, ...options } = {}) {
  const mails = []
  const logins = []
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    closeTimeout: 1,
    onAuth({ username, password }, _, done) {
      logins.push(`${username}:${password}`)
      done(null, { user: username })
    },
    onRcptTo({ address }, _, done) {
      const responseCode = refuse(address)
      done(responseCode ? Object.assign(new Error('No'), { responseCode }) : undefined)
    },
    async onData(stream, { envelope }, done) {
      mails.push({ ...(await simpleParser(stream)), recipients: envelope.rcptTo.map(({ address }) => address) })
      done()
    },
    ...options,
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close())
  const address = `127.0.0.1:${server.server.address().port}`
  return { address, settings: { smtpUrl: `smtp://${address}`, mailFrom: 'Cron <cron@example.com>' }, mails, logins }
}

function isValidEvent({ routing_key, event_action, dedup_key, payload, links = [] }) {
  if (routing_key?.length !== 32 || !(dedup_key?.length <= 255) || links.some(({ href }) => !href)) return false
  if (event_action !== 'trigger') return event_action === 'acknowledge' || event_action === 'resolve'
  const severities = ['critical', 'error', 'warning', 'info']
  return payload?.summary?.length <= 1024 && Boolean(payload.source) && severities.includes(payload.severity)
}

/**
 * Stands in for PagerDuty's Events API v2, by its documentation. `alerts` holds the open ones by key, and `events` what
 * it took. It answers 429 while `isLimited`.
 */
export async function startPagerDuty() {
  const service = { alerts: new Map(), events: [], isLimited: false, refusals: 0 }
  const { url } = await startReceiver(({ body, raw }, response) => {
    if (service.isLimited) {
      service.refusals++
      return void response.writeHead(429).end()
    }
    if (Buffer.byteLength(raw) > 512_000 || !isValidEvent(body)) return void response.writeHead(400).end()
    const { event_action: action, dedup_key: key } = body
    service.events.push(body)
    if (action === 'trigger' && !service.alerts.has(key)) service.alerts.set(key, 'triggered')
    if (action === 'acknowledge' && service.alerts.has(key)) service.alerts.set(key, 'acknowledged')
    if (action === 'resolve') service.alerts.delete(key)
    response.writeHead(202).end(JSON.stringify({ status: 'success', dedup_key: key }))
  })
  const channel = { name: 'pager', format: 'PAGERDUTY', url: `${url}/v2/enqueue`, secret: ROUTING_KEY }
  return Object.assign(service, { channel })
}

/** Lets minutes pass until every channel has been told all that is due. */
export async function untilTold(server) {
  const waiting = `SELECT FROM "Notice" WHERE "dueAt" <= cronfire_now()
    UNION ALL SELECT FROM "PendingPush" UNION ALL SELECT FROM "Task" WHERE kind = 'PUSH'`
  const sending = `SELECT FROM "Task" WHERE kind = 'PUSH' AND "dueAt" <= cronfire_now()`
  const isEmpty = async (text) => (await server.sql(text)).length === 0
  let movedAt = 0
  await until(async () => {
    // However far the server's own loop lags, no minute passes while something could be told now.
    await pushDigests(server.app.services)
    const isSending = !(await isEmpty(sending))
    if (await isEmpty(waiting)) return true
    if (isSending || performance.now() - movedAt < 150) return false
    await server.advance(MINUTE)
    movedAt = performance.now()
  })
}

/** A Slack channel of the server. `heard` waits for what is due, and gives the texts that are new. */
export async function listenInSlack(server, more = {}) {
  const { url, requests } = await startReceiver()
  await server.mutate('saveChannel', { name: 'slack', url, format: 'SLACK', ...more })
  return async function heard(from = server) {
    await untilTold(from)
    return requests.splice(0).map(({ body }) => body.text)
  }
}

/** An hourly webhook job. `next` has its next fire answered with this status, which also holds for later ones. */
export async function startFickleJob(server, definition = {}) {
  let status = 400
  const { url } = await startReceiver((_, response) => response.writeHead(status).end('secret reply'))
  const job = await server.createJob({ name: 'payroll', target: { webhook: { url } }, ...definition })
  const next = (answer) => {
    status = answer
    return finishNext(server, job)
  }
  return { job, url, next }
}
