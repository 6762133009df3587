import { expect, test } from 'vitest'
import { ROUTING_KEY, startFickleJob, startMailServer, startPagerDuty } from '../support/alerts.ts'
import { startReceiver } from '../support/receiver.ts'
import { signIn } from '../support/tenants.ts'
import { startOperator } from './operator.ts'

test('channels are saved, changed in part, tested and deleted', async () => {
  const [smtp, pager] = [await startMailServer(), await startPagerDuty()]
  const gone = await startReceiver((_, response) => response.writeHead(404).end())
  const { cronfire, attempt, json } = await startOperator(smtp.settings)
  expect((await attempt('channel save ops')).err).toMatch(/--to/)
  await cronfire('channel save mail --to a@example.com --to b@example.com -l money --kinds loss,auto-pause')
  await cronfire('channel save pager --secret - --to', pager.channel.url, { stdin: `${ROUTING_KEY}\r\n` })
  await cronfire('channel save ops --format slack --to', `${gone.url}/old`)
  await cronfire('channel save ops --to', `${gone.url}/SECRET`)
  expect(await json('channel save mail --all-jobs')).toMatchObject({ labels: [], kinds: ['LOSS', 'AUTO_PAUSE'] })

  await cronfire('channel test mail')
  await cronfire('channel test pager')
  expect(await attempt('channel test ops')).toMatchObject({ code: 1, out: expect.stringContaining('404') })
  expect(smtp.mails).toMatchObject([{ recipients: ['a@example.com', 'b@example.com'] }])
  expect([pager.events.length, gone.requests[0].body.text]).toEqual([2, 'cronfire can reach this channel.'])
  const { out } = await cronfire('channel')
  expect(out).toMatch(/mail +email +a@example.com, b@example.com +loss, auto_pause.*\nops +slack .*HTTP 404/)
  expect(out + JSON.stringify(await json('channel list'))).not.toMatch(new RegExp(`SECRET|${ROUTING_KEY}`))
  await cronfire('channel delete ops')
  expect((await attempt('channel test ops')).err).toMatch(/No channel is named/)
})

test('an incident is listed, shown and acknowledged, and a job or a label muted', async () => {
  const { server, cronfire, attempt, json } = await startOperator()
  const { next } = await startFickleJob(server, { labels: ['db'] })
  expect((await attempt('ack payroll')).err).toMatch(/no open incident/)
  await next(400)
  expect((await cronfire('incidents')).out).toMatch(/payroll +failing .* 1 +failed at its target \(HTTP 400/)
  expect((await cronfire('ack payroll')).out).toMatch(/acknowledged by/)

  expect((await attempt('mute payroll')).err).toMatch(/--for or --until/)
  await cronfire('mute --label db --for 3d --reason', 'new disks')
  await (await signIn(server, 'alice')).mutate('mute', { label: 'db', until: server.inMs(86_400_000) })
  expect((await attempt('unmute payroll')).err).toMatch(/Its label db is/)
  expect((await cronfire('show payroll')).out).toMatch(
    /Run time .*on average.*\nIncident +failing.*\nMuted .*db.*new disks/,
  )
  await cronfire('mute payroll --for 1d')
  await cronfire('unmute --label db')
  await cronfire('unmute payroll')
  await next(200)
  expect(await json('incidents --all')).toMatchObject({ incidents: [{ ending: 'RECOVERED' }] })
  expect(await server.sql('SELECT label, "tenantId" IS NULL AS own FROM "Mute"')).toEqual([{ label: 'db', own: false }])
})
