import { RefusedError } from '../../client/index.ts'
import { stringifyJson } from '../../json.ts'
import { agentReference } from '../agents.ts'
import type { Context } from '../context.ts'
import { jobDefinitions, LIVE } from '../find.ts'
import type { JobDefinitionFragment } from '../generated/graphql.ts'
import { changesOf, DEFAULT_POLICY } from '../jobs-file/plan.ts'
import { exportThings } from '../jobs-file/things/export.ts'
import { agentOf, toSpec } from '../jobs-file/to-spec.ts'
import { toYaml } from '../jobs-file/write.ts'
import { mapWithProgress } from '../paging.ts'

export async function exportJobs(context: Context, options: { label?: string[] }) {
  const { client, terminal } = context
  const viewer = await client.viewer()
  const keySetOf = ({ id, role }: JobDefinitionFragment['createdBy']) => (role === 'AGENT' ? id : 'people')
  const stored = await jobDefinitions(context, { status: LIVE, labels: options.label })
  const references = new Map<string | undefined, string>()
  for (const agent of stored.map(({ target }) => agentOf(target))) {
    if (agent && !references.has(agent.id)) references.set(agent.id, await agentReference(client, agent))
  }
  const jobs = await mapWithProgress(terminal, 'Exporting', stored, async (job) => {
    // Each agent has keys of its own, which mean nothing under another token.
    const key = (keySetOf(job.createdBy) === keySetOf(viewer) && job.dedupeKey) || job.lineageId
    return { ...toSpec(job, key, references.get(agentOf(job.target)?.id)), policy: await ownPolicy(context, job) }
  })
  jobs.sort((a, b) => (a.key < b.key ? -1 : 1))
  const file = { exported: true, ...(await exportThings(context, options.label && jobs)), jobs }
  terminal.document(terminal.wantsJson ? stringifyJson(file, undefined, 2) : toYaml(file))
}

/** Without the fields that are at their default; all of them for a job that this token may not update. */
async function ownPolicy(context: Context, job: JobDefinitionFragment) {
  try {
    const changed = await changesOf(context, job, { policy: DEFAULT_POLICY })
    const own = Object.entries(job.policy).filter(([field]) => changed.includes(`policy.${field}`))
    return own.length > 0 ? Object.fromEntries(own) : undefined
  } catch (error) {
    if (error instanceof RefusedError) return job.policy
    throw error
  }
}
