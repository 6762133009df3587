import type { CronJobInput } from '../../src/client/index.ts'
import type { Services } from './services.ts'
import { AUDIT, TRIAGE } from './workers.ts'

export const cron = (expression: string, timezone = 'UTC') => ({ cron: { expression, timezone } })

export interface Cast {
  services: Services
  assistantId: string
  runnerId: string
  workflowId: string
  daysOffId: string
  freezeId: string
}

const BACKUP = `for part in $(seq 1 60); do echo "dumping table orders, part $part of 96"; done
echo "could not write to /backups/orders.dump: No space left on device" >&2
exit 1`

/** The jobs of a small online shop. */
export function shopJobs({ services, assistantId, runnerId, workflowId, daysOffId, freezeId }: Cast) {
  const webhook = (path: string, more = {}) => ({ webhook: { url: services.url(path), ...more } })
  const agent = (message: string) => ({ agent: { agentId: assistantId, message } })
  const command = (command: string) => ({ command: { agentId: runnerId, command } })
  // While the day is replayed, nothing waits for a second try.
  const policy = { maxAttempts: 1 }

  return {
    invoices: {
      name: 'Send monthly invoices',
      labels: ['billing'],
      schedule: cron('0 6 1 * *', 'Europe/Berlin'),
      except: { calendarIds: [daysOffId], shift: 'NEXT_DAY' },
      target: webhook('/invoices'),
      policy: { pool: 'payment-provider' },
    },
    standup: {
      name: 'Stand-up reminder',
      schedule: cron('30 9 * * *', 'Europe/London'),
      except: { calendarIds: [daysOffId] },
      target: {
        message: { conversationId: 'team-checkout', text: 'Stand-up in 15 minutes. What is in your way today?' },
      },
    },
    legacy: {
      name: 'Export to the old CRM',
      labels: ['crm'],
      schedule: cron('0 */2 * * *'),
      target: webhook('/crm'),
      policy: { pauseAfterLosses: 5, pauseAfterSeconds: 0 },
    },
    logs: {
      name: 'Rotate logs',
      labels: ['ops'],
      schedule: cron('0 */3 * * *'),
      target: command('echo "rotated 14 files"'),
    },
    digest: {
      name: 'Release notes digest',
      schedule: cron('0 */4 * * *'),
      target: agent('Summarise the changes merged since your last run.'),
      policy: { pool: 'language-model' },
    },
    newsletter: {
      name: 'Refresh newsletter segments',
      labels: ['marketing'],
      schedule: cron('30 * * * *'),
      except: { calendarIds: [freezeId] },
      target: webhook('/segments'),
    },
    search: {
      name: 'Rebuild search index',
      labels: ['catalog'],
      schedule: cron('0 * * * *'),
      target: webhook('/search', { timeoutSeconds: 1 }),
      policy,
    },
    sessions: {
      name: 'Purge idle sessions',
      labels: ['ops'],
      schedule: cron('*/30 * * * *'),
      target: { action: { name: 'purge-sessions', input: { idleDays: 30 } } },
    },
    backup: {
      name: 'Back up orders database',
      labels: ['ops'],
      schedule: cron('0 */6 * * *'),
      target: command('echo "wrote 1.4 GB"'),
    },
    offsite: {
      name: 'Copy backups off site',
      labels: ['ops'],
      schedule: cron('0 */4 * * *'),
      target: { ping: { graceSeconds: 1200 } },
    },
    report: {
      name: 'Sales report',
      labels: ['finance'],
      schedule: cron('0 * * * *'),
      target: { workflow: { workflowId, input: { region: 'emea' } } },
      policy,
    },
    carts: {
      name: 'Abandoned cart emails',
      labels: ['marketing'],
      schedule: cron('*/15 8-20 * * *'),
      target: webhook('/carts'),
      policy,
    },
    triage: {
      name: 'Triage support tickets',
      labels: ['support'],
      schedule: cron('*/30 * * * *'),
      target: agent(TRIAGE),
      policy: { pool: 'language-model' },
    },
    rates: {
      name: 'Fetch exchange rates',
      labels: ['billing'],
      schedule: cron('*/15 * * * *'),
      target: webhook('/rates', { method: 'GET' }),
      policy,
    },
    inventory: {
      name: 'Sync warehouse inventory',
      labels: ['catalog'],
      schedule: cron('*/30 * * * *'),
      target: webhook('/inventory', {
        headers: [{ name: 'X-Api-Key', value: 'demo' }],
        payload: { warehouse: 'rotterdam' },
      }),
      policy,
    },
    payouts: {
      name: 'Reconcile payouts',
      labels: ['billing'],
      schedule: cron('*/15 * * * *'),
      target: webhook('/payouts'),
      policy: { ...policy, pool: 'payment-provider' },
    },
  } satisfies Record<string, CronJobInput>
}

export const fullDisk = ({ runnerId }: Cast) => ({ command: { agentId: runnerId, command: BACKUP } })

/** Made once the clock has caught up, so that something is always going on. */
export function liveJobs({ services, assistantId }: Cast): CronJobInput[] {
  const soon = new Date(new Date().setMilliseconds(2000)).toISOString()
  return [
    {
      name: 'Audit product pages',
      labels: ['catalog'],
      schedule: { once: { runAt: soon } },
      target: { agent: { agentId: assistantId, message: AUDIT } },
    },
    {
      name: 'Checkout health check',
      labels: ['ops'],
      schedule: cron('*/30 * * * * *'),
      target: { webhook: { url: services.url('/health'), method: 'GET' } },
    },
  ]
}
