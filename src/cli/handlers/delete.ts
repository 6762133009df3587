import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { findJob, isLive, tenantOfJob } from '../find.ts'
import { bold } from '../output/text.ts'

export async function deleteJob(context: Context, reference: string, { yes }: { yes?: boolean }) {
  const { client, terminal } = context
  const job = await findJob(context, reference)
  const { id, name } = job
  if (isLive(job)) {
    throw new CliError(
      `${name} has not ended, so it cannot be deleted.`,
      `End it with "cronfire cancel ${id}". An ended job of the same name is deleted by its id.`,
    )
  }
  if (!yes) {
    const tenant = await tenantOfJob(context, id)
    const what = `${name}${tenant ? ` of ${tenant.key}` : ''} for good, with all its fires and messages`
    if (!terminal.canAsk) throw new CliError(`Nothing was changed. To delete ${what}, add --yes.`)
    if (!(await terminal.confirm(`Delete ${what}?`))) throw new CliError('Nothing was changed.')
  }
  const { deletedId } = await client.deleteCronJob({ id })
  terminal.report({ deletedId }, () => [['Deleted ', bold(name)]])
}
