import type { Context } from '../context.ts'
import { createJobs } from '../create-jobs.ts'
import type { JobDefinitionFragment } from '../generated/graphql.ts'
import { mapWithProgress } from '../paging.ts'
import { changesItsWord } from './enabled.ts'
import type { Step } from './plan.ts'
import type { JobSpec } from './schema.ts'
import { isOwnerLabel, ownerLabel } from './to-spec.ts'

/** Stands for a pipe without a name, which owns no job. */
const PIPE = ownerLabel('-')

export async function carryOut(context: Context, steps: Step[], toCancel: JobDefinitionFragment[], label = PIPE) {
  const { client, terminal } = context
  const declare = (id: string, spec: JobSpec, madeJob: boolean) =>
    client.setCronJobEnabled({ id, enabled: spec.enabled !== false, file: { label, madeJob } })

  const creations = steps.filter((step) => step.action === 'create')
  const ids = await createJobs(
    context,
    creations.map(({ input }) => input),
  )
  await mapWithProgress(terminal, 'Pausing', [...ids.entries()], async ([index, id]) => {
    const spec = creations[index]?.spec
    if (spec?.enabled === false) await declare(id, spec, !spec.startPaused)
  })

  await mapWithProgress(terminal, 'Updating', steps, async (step) => {
    if (step.action === 'create' || step.action === 'ended') return
    const { job, spec } = step
    const labels = (step.action === 'update' && step.patch.labels) || job.labels
    const lastFile = job.lastFile ?? labels.find(isOwnerLabel)
    const isNews = changesItsWord(job, spec) || (lastFile !== undefined && lastFile !== label)
    let { id, version } = job
    // Paused first and resumed last, so that neither definition fires when it should not.
    if (isNews && spec.enabled === false) {
      version = (await declare(id, spec, job.labels.includes(label) && !spec.startPaused)).cronJob?.version ?? version
    }
    if (step.action === 'update') {
      id = (await client.updateCronJob({ id, expectedVersion: version, patch: step.patch })).cronJob?.id ?? id
    }
    if (isNews && spec.enabled !== false) await declare(id, spec, false)
  })

  await mapWithProgress(terminal, 'Cancelling', toCancel, async ({ id, version }) => {
    const reason = 'Removed from its file'
    const { confirmation } = await client.cancelCronJob({ id, expectedVersion: version, reason })
    if (confirmation) await client.approveConfirmation({ id: confirmation.id })
  })
}
