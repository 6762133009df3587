// What the shop's jobs have in common: channels, calendars, pools and a workflow.
import type { Client } from '../../src/client/index.ts'
import { DAY } from '../../src/domain/time.ts'
import { present } from './present.ts'
import type { Services } from './services.ts'

const midnightIn = (days: number) => new Date((Math.floor(Date.now() / DAY) + days) * DAY).toISOString()

export async function saveShared(admin: Client, services: Services) {
  await admin.saveChannel({ name: 'ops-alerts', url: services.url('/alerts'), format: 'SLACK' })
  await admin.saveChannel({ name: 'billing-desk', url: services.url('/desk'), format: 'JSON', labels: ['billing'] })
  await admin.savePool({ name: 'language-model', maxRunning: 1 })
  await admin.savePool({ name: 'payment-provider', maxRunning: 4, maxPerSecond: 50 })
  const daysOff = await admin.saveCalendar({ name: 'Days off', weekdays: ['SATURDAY', 'SUNDAY'], holidays: ['DE-BE'] })
  const freeze = await admin.saveCalendar({
    name: 'Sale freeze',
    periods: [{ from: midnightIn(3), until: midnightIn(6) }],
  })

  const webhook = (path: string) => ({ webhook: { url: services.url(path) } })
  const tell = (conversationId: string, text: string) => ({ message: { conversationId, text } })
  const { workflow } = await admin.saveWorkflow({
    name: 'sales-report',
    steps: [
      { name: 'orders', target: webhook('/sales') },
      { name: 'refunds', after: [], target: webhook('/refunds') },
      { name: 'render', after: ['orders', 'refunds'], target: { action: { name: 'render-report' } } },
      { name: 'upload', target: webhook('/upload') },
      { name: 'announce', target: tell('finance', 'The sales report is ready.') },
      { name: 'warn', after: ['upload'], when: 'FAILED', target: tell('finance', 'The sales report is late.') },
    ],
  })
  return {
    workflowId: present(workflow).id,
    daysOffId: present(daysOff.calendar).id,
    freezeId: present(freeze.calendar).id,
  }
}
