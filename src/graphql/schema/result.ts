import type * as Model from '../../domain/model.ts'
import { builder, enumOf } from '../builder.ts'
import { CONTENT } from './target.ts'

export const ResultStatus = enumOf<Model.ResultStatus>('ResultStatus', 'How the work went.', {
  SUCCESS: '',
  PARTIAL: 'Succeeded in part, as an agent reported.',
  FAILED: '',
  SKIPPED: 'It was never begun.',
  TIMEOUT: 'Nothing came back in time. The work may still have been done.',
  UNKNOWN: 'Nobody knows whether the work was done. It is never run again by itself.',
})

const ResultSource = enumOf<Model.Result['source']>('ResultSource', 'Who says so.', {
  AGENT: 'The agent reported it, or the work itself through a callback or a ping.',
  RUNTIME_FALLBACK: "The agent's runtime released the fire without a report.",
  SYSTEM: 'The server saw or concluded it.',
})

const ResultReason = enumOf<Model.ResultReason>('ResultReason', 'Why the server ended a fire without success.', {
  QUOTA: "The job's tenant, or the agent that made or rescheduled it, is past `maxFiresPerHour`.",
  PERMISSION:
    'The agent that made the job has been revoked, or its workflow has a command and the job is not an admin’s.',
  TARGET_UNAVAILABLE: 'The action or agent is gone, or the address is not allowed.',
  TARGET_OFFLINE: 'The agent did not come to claim it.',
  TARGET_ERROR: 'The target refused or threw, its reply could not be read, or the tries ran out.',
  TIMEOUT: 'A webhook or action passed its timeout, or an agent, a callback or a ping was waited for in vain.',
  SCHEDULE_EXHAUSTED: 'The job expired before the occurrence was served.',
  INVALID_INPUT: 'The stored input no longer fits the action.',
  OVERLAP: 'The previous fire was still open.',
  MISSED: 'It passed during downtime or no worker came for it, and the `missed` policy lets it go.',
  CANCELLED: 'A pause, cancel, stop or replacing fire called it off.',
  OWNER_LOST: 'The process that ran it is gone.',
  WEDGED: 'Heartbeats came, but no progress.',
  CONDITION: "Of a workflow's step: the steps before it did not end as its `when` requires.",
})

export const RunResult = builder.objectRef<Model.Result>('RunResult').implement({
  description: 'Whether the work succeeded, and who says so.',
  fields: (t) => ({
    status: t.expose('status', { type: ResultStatus }),
    source: t.expose('source', { type: ResultSource }),
    reason: t.expose('reason', { type: ResultReason, nullable: true }),
    summary: t.string({
      nullable: true,
      description: "In short. An agent's or action's own words are content, which viewers do not get.",
      resolve: ({ summary, detail }, _, context) =>
        [summary, context.content(detail)].filter(Boolean).join(': ') || null,
    }),
    output: t.field({
      type: 'JSON',
      nullable: true,
      description: `What the agent or action returned, or the start of a webhook's reply. ${CONTENT}`,
      resolve: ({ output }, _, context) => context.content(output),
    }),
  }),
})
