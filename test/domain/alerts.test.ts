import fc from 'fast-check'
import { expect, test } from 'vitest'
import { messageOf } from '../../src/domain/alert/message.ts'
import { judgeNotice } from '../../src/domain/alert/notice.ts'
import { nextPage } from '../../src/domain/alert/page.ts'
import { bodiesOf, NO_DIGEST } from '../../src/domain/alert/push.ts'

const [NOW, URL] = [new Date(1e12), 'https://cron.example.com']
const channelOf = (format) => ({ format, kinds: [] })
const untold = (id) => ({ id, toldKind: null, toldAt: null, heldBack: false, pageKey: null, acknowledged: false })
const failing = (id, more = {}) => {
  const state = { kind: 'LOSS', endsAt: null, ending: null, acknowledgedAt: null, mutedUntil: null, hasLabels: true }
  return { id, lineageId: id, name: id, fireId: 'fire', cause: 'failed', hint: 'Look.', ...state, ...more }
}
const began = (format, incidents) => incidents.map((each) => judgeNotice(channelOf(format), untold(each.id), each, NOW))

test('no names or causes take a message past the limits of its format, or out of being text', () => {
  const unit = fc.constantFrom('&', '<!here>', '\r\n', '😀', 'x')
  const long = (length) =>
    fc.tuple(unit, unit).map((units) => units.join('').repeat(length).slice(0, length).toWellFormed())
  const inputs = [long(255), long(2000), fc.integer({ min: 1, max: 400 }), fc.integer({ min: 1, max: 30 })]
  const property = fc.property(...inputs, (name, cause, jobs, causes) => {
    const incidents = Array.from({ length: jobs }, (_, n) => failing(`${n}`, { name, cause: `${n % causes} ${cause}` }))
    const message = messageOf(channelOf('SLACK'), began('SLACK', incidents), NO_DIGEST, URL)
    const { text } = JSON.parse(bodiesOf(NO_DIGEST, message, NOW).SLACK)
    expect([text.length <= 40_000, /[<>\r]/.test(text), text.isWellFormed()]).toEqual([true, false, true])
    expect([message.subject.length <= 150, /[\r\n]/.test(message.subject)]).toEqual([true, false])
    const { event } = nextPage(began('PAGERDUTY', incidents), new Map(), URL)
    expect(event.payload.summary.length).toBeLessThanOrEqual(1024)
    expect(Buffer.byteLength(JSON.stringify(event))).toBeLessThan(512_000)
  })
  fc.assert(property, { seed: 1, numRuns: 30 })
})

test.each([
  ['has recovered', NOW],
  ['failed and has recovered', null],
])('a message does not pass "%s" off as the latest news of a job that fails again', (phrase, toldAt) => {
  const channel = channelOf('EMAIL')
  const over = (id, lineageId) => {
    const incident = failing(id, { lineageId, name: lineageId, endsAt: NOW, ending: 'RECOVERED' })
    return judgeNotice(channel, { ...untold(id), toldAt }, incident, NOW)
  }
  const again = began('EMAIL', [failing('3', { lineageId: 'payroll', name: 'payroll', flapping: true })])
  const { subject, text } = messageOf(channel, [over('1', 'payroll'), over('2', 'backup'), ...again], NO_DIGEST, URL)
  expect(subject).toBe(`[cronfire] payroll is failing on and off; backup ${phrase}`)
  expect(text.split('\n\n').map((part) => [part.split('. ')[0], part.includes('before the new trouble')])).toEqual([
    ['payroll is failing on and off', false],
    [`payroll ${phrase}`, true],
    [`backup ${phrase}`, false],
  ])
})

test('however jobs fail and recover between two pushes, PagerDuty ends up with alerts for just those that fail', () => {
  const toggles = fc.array(fc.nat(39), { maxLength: 80, size: 'max' })
  const property = fc.property(fc.array(fc.tuple(toggles, fc.nat(5)), { maxLength: 6 }), (rounds) => {
    const [open, rows, alerts] = [new Map(), new Map(), new Set()]
    let made = 0
    function push() {
      const all = [...rows.values()]
      const keys = all.map(({ notice }) => notice.pageKey).filter((key) => key?.includes('outage'))
      const sharing = new Map(keys.map((key) => [key, keys.filter((other) => other === key).length]))
      const verdicts = all.map(({ notice, incident }) => judgeNotice(channelOf('PAGERDUTY'), notice, incident, NOW))
      const { event, done } = nextPage(verdicts, sharing, URL)
      for (const { notice, next } of done) {
        if (next) rows.get(notice.id).notice = next
        else rows.delete(notice.id)
      }
      if (!event) return false
      expect(alerts.has(event.dedup_key)).toBe(event.event_action === 'resolve')
      return event.event_action === 'resolve' ? alerts.delete(event.dedup_key) : alerts.add(event.dedup_key)
    }
    for (const [jobs, pushes] of rounds) {
      for (const job of jobs) {
        if (open.has(job)) {
          Object.assign(open.get(job), { endsAt: NOW, ending: 'RECOVERED' })
          open.delete(job)
          continue
        }
        const incident = failing(`${made++}`, { lineageId: job })
        open.set(job, incident)
        rows.set(incident.id, { notice: untold(incident.id), incident })
      }
      for (let count = 0; count < pushes; count++) push()
    }
    while (push());
    expect(new Set(rows.keys())).toEqual(new Set([...open.values()].map(({ id }) => id)))
    expect(alerts).toEqual(new Set([...rows.values()].map(({ notice }) => notice.pageKey)))
  })
  fc.assert(property, { seed: 1, numRuns: 100 })
})
