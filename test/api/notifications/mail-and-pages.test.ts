import { expect, test } from 'vitest'
import { parseSettings } from '../../../src/config.ts'
import {
  listenInSlack,
  ROUTING_KEY,
  startFickleJob,
  startMailServer,
  startPagerDuty,
  untilTold,
} from '../../support/alerts.ts'
import { HOUR, MINUTE, until } from '../../support/api.ts'
import { cancelJob } from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { update } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { signIn } from '../../support/tenants.ts'

const CHANNEL = 'channel { id format origin recipients labels kinds lastError }'
const save = async (api, input) => (await api.mutate('saveChannel', input, CHANNEL)).channel
const tested = async (api, { id }) => (await api.mutate('testChannel', { id }, CHANNEL)).channel.lastError
const refusalOf = async (api, input) => (await api.attempt('saveChannel', input)).userErrors[0]?.message

test('mail names the job as text, says why, links to the fire, and outlasts a busy mail server', async () => {
  let busy = 1
  const smtp = await startMailServer({
    refuse: (address) => (address === 'gone@example.com' ? 550 : busy-- > 0 && 451),
  })
  const server = await startServer({ ...smtp.settings, publicUrl: 'https://cron.example.com' })
  const channel = await save(server, { name: 'ops', url: ' MAILTO:ops@example.com ; ' })
  expect(channel).toMatchObject({ format: 'EMAIL', origin: 'mailto:', recipients: ['ops@example.com'] })
  const { next, url } = await startFickleJob(server, { name: 'Löhne\r\nBcc: other@example.com' })
  const fire = await next(400)
  await untilTold(server)
  expect(smtp.mails).toMatchObject([
    { recipients: ['ops@example.com'], subject: '[cronfire] Löhne Bcc: other@example.com is failing', html: false },
  ])
  expect(smtp.mails[0].text).toContain(`failed at its target (HTTP 400 from ${url})`)
  expect(smtp.mails[0].text).toContain(`https://cron.example.com/fires/${fire.id}`)
  expect(smtp.mails[0].text).not.toContain('secret reply')

  expect(await tested(server, channel)).toBeNull()
  expect(smtp.mails[1].subject).toBe('[cronfire] A test')
  await save(server, { name: 'ops', url: 'mailto:ops@example.com,gone@example.com' })
  expect(await tested(server, channel)).toBe('The mail server refused gone@example.com')
  expect(await refusalOf(server, { name: 'ops', url: 'mailto:ops@example.com?bcc=x@example.com' })).toMatch(
    /not a mail/,
  )
})

test('a tenant’s mail goes only where the settings allow, and a password only over TLS', { tags: 'long' }, async () => {
  const smtp = await startMailServer()
  const server = await startServer()
  const mail = { name: 'ops', url: 'mailto:alice@Example.org' }
  expect(await refusalOf(server, mail)).toMatch(/CRONFIRE_SMTP_URL/)
  expect(() => parseSettings({ smtpUrl: 'smtp://mail' })).toThrow(/CRONFIRE_MAIL_FROM/)

  await server.restart(smtp.settings)
  await signIn(server, 'alice')
  const alice = server.inTenant('alice')
  expect(await refusalOf(alice, mail)).toMatch(/CRONFIRE_TENANT_MAIL_ALLOW/)
  await server.restart({ ...smtp.settings, tenantMailAllow: 'example.org' })
  expect(await refusalOf(alice, { ...mail, url: `${mail.url},bob@example.org.example.com` })).toMatch(/bob@/)
  const channel = await save(alice, mail)
  expect(await tested(alice, channel)).toBeNull()

  const smtpUrl = `smtp://user:p%40ss@${smtp.address}`
  await server.restart({ ...smtp.settings, smtpUrl })
  expect(await tested(alice, channel)).toMatch(/CRONFIRE_TENANT_MAIL_ALLOW/)
  const own = await save(server, mail)
  expect(await tested(server, own)).toMatch(/ETLS/)
  expect([smtp.logins, smtp.mails.length]).toEqual([[], 1])
  await server.restart({ ...smtp.settings, smtpUrl: `${smtpUrl}?requireTLS=false` })
  expect(await tested(server, own)).toBeNull()
  expect(smtp.logins).toEqual(['user:p@ss'])
})

test('PagerDuty gets trigger, acknowledge and resolve in order under one key, through 429s and an update', {
  tags: 'long',
}, async () => {
  const server = await startServer()
  const pager = await startPagerDuty()
  const channel = await save(server, pager.channel)
  const { job, next } = await startFickleJob(server)
  const actions = () => pager.events.map(({ event_action }) => event_action)

  pager.isLimited = true
  await next(400)
  await server.advance(MINUTE)
  await until(() => pager.refusals > 0)
  const renamed = await update(server, job, { name: 'wages' })
  await next(200)
  pager.isLimited = false
  await untilTold(server)
  expect([actions(), pager.alerts.size]).toEqual([['trigger', 'resolve'], 0])

  await next(400)
  await server.mutate('acknowledgeIncident', (await server.job(renamed.id, 'incident { id }')).incident)
  await untilTold(server)
  expect([...pager.alerts.values()]).toEqual(['acknowledged'])
  await cancelJob(server, renamed)
  await server.mutate('deleteCronJob', { id: job.id })
  await untilTold(server)
  expect([actions().slice(2), pager.alerts.size]).toEqual([['trigger', 'acknowledge', 'resolve'], 0])
  expect(new Set(pager.events.map(({ dedup_key }) => dedup_key)).size).toBe(1)
  expect(pager.events[2].payload.summary).toMatch(/^wages is failing/)

  expect(await tested(server, channel)).toBeNull()
  expect([actions().slice(5), pager.alerts.size]).toEqual([['trigger', 'resolve'], 0])
})

test('a save keeps what it leaves out, but no key for another origin, and filters choose the jobs and kinds', async () => {
  const server = await startServer()
  const [pager, json] = [await startPagerDuty(), await startReceiver()]
  const saved = await save(server, { ...pager.channel, labels: ['money'], kinds: ['LOSS'] })
  expect(await save(server, { name: 'pager' })).toEqual(saved)
  expect(await save(server, { name: 'pager', labels: [], dryRun: true })).toEqual({ ...saved, labels: [] })
  expect(await refusalOf(server, { name: 'pager', format: 'PAGERDUTY', url: json.url })).toMatch(/secret must be given/)
  expect(await refusalOf(server, { name: 'pager', secret: 'short' })).toMatch(/32/)
  expect(await refusalOf(server, { name: 'pager', kinds: ['SKIP'] })).toMatch(/only incidents/)
  expect(await refusalOf(server, { name: 'pager', format: 'SLACK' })).toMatch(/url must be given/)

  await save(server, { name: 'json', url: json.url, labels: ['money', 'eu'], kinds: ['RECOVERY'] })
  const heard = await listenInSlack(server, { labels: ['web'] })
  const schedule = { interval: { everySeconds: 3600, startAt: server.inMs(HOUR) } }
  const { next } = await startFickleJob(server, { schedule, labels: ['eu', 'money'] })
  await startFickleJob(server, { schedule, name: 'unlabelled' })
  await next(400)
  await untilTold(server)
  await next(200)
  expect(await heard()).toEqual([])
  expect(pager.events).toMatchObject([
    { routing_key: ROUTING_KEY, event_action: 'trigger' },
    { event_action: 'resolve' },
  ])
  expect(json.requests.map(({ body }) => body.data.notifications)).toMatchObject([[{ kind: 'RECOVERY' }]])
})
