import type { Context } from '../context.ts'
import { createJobs } from '../create-jobs.ts'
import type { JobDefinitionFragment } from '../generated/graphql.ts'
import { mapWithProgress } from '../paging.ts'
import { changesItsWord } from './enabled.ts'
import { fileOf, nextFile, type Owner, PIPE } from './owner.ts'
import type { Step } from './plan.ts'
import type { JobSpec } from './schema.ts'

type ToCancel = Pick<JobDefinitionFragment, 'id' | 'version'>

export async function carryOut(context: Context, steps: Step[], toCancel: ToCancel[], owner: Owner) {
  const { client, terminal } = context
  const declare = (id: string, spec: JobSpec, madeJob: boolean, label = PIPE) =>
    client.setCronJobEnabled({ id, enabled: spec.enabled !== false, file: { label, madeJob } })

  const creations = steps.filter((step) => step.action === 'create')
  const ids = await createJobs(
    context,
    creations.map(({ input }) => input),
  )
  await mapWithProgress(terminal, 'Pausing', [...ids.entries()], async ([index, id]) => {
    const spec = creations[index]?.spec
    if (spec?.enabled === false) await declare(id, spec, !spec.startPaused, owner.label)
  })

  await mapWithProgress(terminal, 'Updating', steps, async (step) => {
    if (step.action === 'create' || step.action === 'ended') return
    const { job, spec } = step
    const labels = (step.action === 'update' && step.patch.labels) || job.labels
    const current = fileOf({ labels, lastFile: job.lastFile })
    const file = nextFile(current, owner)
    const isNews = changesItsWord(job, spec) || file !== current
    let { id, version } = job
    // Paused first and resumed last, so that neither definition fires when it should not.
    if (isNews && spec.enabled === false) {
      const madeJob = job.labels.includes(owner.label ?? PIPE) && !spec.startPaused
      version = (await declare(id, spec, madeJob, file)).cronJob?.version ?? version
    }
    if (step.action === 'update') {
      id = (await client.updateCronJob({ id, expectedVersion: version, patch: step.patch })).cronJob?.id ?? id
    }
    if (isNews && spec.enabled !== false) await declare(id, spec, false, file)
  })

  await mapWithProgress(terminal, 'Cancelling', toCancel, async ({ id, version }) => {
    const reason = 'Removed from its file'
    const { confirmation } = await client.cancelCronJob({ id, expectedVersion: version, reason })
    if (confirmation) await client.approveConfirmation({ id: confirmation.id })
  })
}
