import { type Context, refuseInTenant } from '../context.ts'
import { suggestion } from '../output/jobs.ts'

function setSuspended(context: Context, suspended: boolean) {
  refuseInTenant(context, 'There is one scheduler for all tenants.')
  return context.client.setSchedulerSuspended({ suspended })
}

export async function suspend(context: Context) {
  const { scheduler } = await setSuspended(context, true)
  context.terminal.report(scheduler, () => [
    ['The scheduler is suspended. Nothing fires until ', suggestion('scheduler', 'resume')],
  ])
}

export async function resume(context: Context) {
  const { scheduler } = await setSuspended(context, false)
  context.terminal.report(scheduler, () => [
    "The scheduler is resumed. What fell due meanwhile follows each job's missed policy.",
  ])
}
