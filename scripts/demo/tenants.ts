// The sellers on the shop's marketplace, each of which schedules its own jobs.
import { type Client, createClient } from '../../src/client/index.ts'
import { cron } from './jobs.ts'
import { present } from './present.ts'

const SELLERS = {
  'seller-1042': { 'Low stock digest': '0 */8 * * *', 'Weekly payout summary': '0 7 * * MON' },
  'seller-2177': { 'Unshipped orders reminder': '0 8,16 * * *' },
}

export async function addSellers(url: string, admin: Client) {
  await admin.saveTenantDefaults({ maxLiveJobs: 20, minIntervalSeconds: 300 })
  await admin.saveTenant({ key: 'seller-1042', maxLiveJobs: 3 })
  for (const [tenant, schedules] of Object.entries(SELLERS)) {
    const { token } = await admin.issueToken({ tenant, role: 'EDITOR' })
    const jobs = Object.entries(schedules).map(([name, expression]) => ({
      name,
      schedule: cron(expression),
      target: { message: { conversationId: 'seller-inbox', text: `Your ${name.toLowerCase()} is ready.` } },
    }))
    await createClient({ url, token: present(token) }).createCronJobs({ jobs })
  }
}
