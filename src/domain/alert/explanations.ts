import { explainCall } from '../call/explanations.ts'
import type { Result, ResultReason } from '../model.ts'

export type Stage = 'HEALTHY' | 'STATUS' | 'SCHEDULE' | 'FIRE' | 'DELIVERY' | 'RESULT'

export interface Diagnosis {
  stage: Stage
  summary: string
  hint: string | null
}

export interface Explanation {
  stage: Stage
  /** Completes "The fire …". */
  happened: string
  hint: string | null
}

const byReason: Record<ResultReason, Explanation> = {
  QUOTA: {
    stage: 'FIRE',
    happened: 'was skipped because the agent that scheduled it has used up its fires for the hour',
    hint: "Raise the agent's maxFiresPerHour, or schedule its jobs less often.",
  },
  PERMISSION: {
    stage: 'FIRE',
    happened: 'was given up because the agent that made the job has been revoked',
    hint: 'Duplicate the job to make it yours, then cancel this one.',
  },
  OVERLAP: {
    stage: 'FIRE',
    happened: 'was skipped because the one before it was still open',
    hint: 'Find out why the earlier fire is slow, or set the overlap policy to QUEUE, ALLOW or REPLACE.',
  },
  MISSED: {
    stage: 'FIRE',
    happened: 'was skipped because no scheduler was running when it was due',
    hint: 'Retry the fire if it still matters, or set the missed policy to FIRE_ONCE to catch up after downtime.',
  },
  SCHEDULE_EXHAUSTED: {
    stage: 'FIRE',
    happened: 'was skipped because the job expired before a scheduler reached it',
    hint: 'Retry the fire if it still matters, or duplicate the job with a later expiresAt.',
  },
  CANCELLED: {
    stage: 'FIRE',
    happened: 'was called off by a pause, a cancel or a stop',
    hint: 'Retry the fire if its work is still needed.',
  },
  TARGET_UNAVAILABLE: {
    stage: 'DELIVERY',
    happened: 'was skipped because its target is gone or not allowed',
    hint: 'Register the action again, allow the address in CRONFIRE_WEBHOOK_ALLOW, or give the job another target.',
  },
  TARGET_OFFLINE: {
    stage: 'DELIVERY',
    happened: 'was skipped because its agent never claimed it',
    hint: 'Start the agent (for a command, `cronfire runner`) and check its token and labels, then retry the fire.',
  },
  INVALID_INPUT: {
    stage: 'DELIVERY',
    happened: 'was skipped because its stored input no longer fits the action',
    hint: "Update the input to match the action's schema, then retry the fire.",
  },
  TARGET_ERROR: {
    stage: 'DELIVERY',
    happened: 'failed at its target',
    hint: "Check the target's own logs and fix the cause, then retry the fire.",
  },
  TIMEOUT: {
    stage: 'RESULT',
    happened: 'timed out, and its work may still have been done',
    hint: 'Check whether the work happened before you retry it. If it needs longer, raise the timeout.',
  },
  OWNER_LOST: {
    stage: 'RESULT',
    happened: 'has an unknown result because the process that ran it stopped',
    hint: 'Check whether the work happened, and retry the fire if it did not.',
  },
  WEDGED: {
    stage: 'RESULT',
    happened: 'has an unknown result because its agent stayed alive but stopped making progress',
    hint: 'Find out where the agent is stuck and restart it; have long work report progress as it goes.',
  },
  CONDITION: {
    stage: 'FIRE',
    happened: 'was skipped because the steps before it did not end as it requires',
    hint: null,
  },
}

const fellSilent: Explanation = {
  stage: 'RESULT',
  happened: 'timed out because its agent fell silent',
  hint: 'Check that the agent is running and can reach the server, and whether the work happened, before you retry it.',
}

const tenantsQuota: Explanation = {
  stage: 'FIRE',
  happened: 'was skipped because its tenant has used up its fires for the hour',
  hint: "Schedule the tenant's jobs less often, or have an admin raise its maxFiresPerHour.",
}

const forAdmins: Explanation = {
  stage: 'FIRE',
  happened: 'was skipped because its workflow runs a command, and whoever last changed the job is no admin',
  hint: "Have an admin check the job's schedule and input and save it again, then retry the fire.",
}

const replaced: Explanation = {
  stage: 'FIRE',
  happened: 'was called off because the next one fell due before it had ended',
  hint: 'Check that its target is up. If the work takes longer than the interval, choose another overlap policy.',
}

const unclaimed: Explanation = {
  stage: 'DELIVERY',
  happened: 'was skipped as missed, because no worker claimed it in time',
  hint: 'Start the agent (for a command, `cronfire runner`), or give it more room. Retry the fire if it still matters.',
}

const redirected: Explanation = {
  stage: 'DELIVERY',
  happened: 'was answered with a redirect, which is never followed',
  hint: "The URL must change: update the target to the Location in the fire's summary, then retry the fire.",
}

const unfilled: Explanation = {
  stage: 'DELIVERY',
  happened: 'was not sent, because a reference could not be filled in',
  hint: 'Correct the reference, or what should have given its value, then retry the fire.',
}

const unreadable: Explanation = {
  stage: 'RESULT',
  happened: 'reached its target, but has an unknown result because the reply was cut off or could not be read',
  hint: "Check the target's own logs for whether the work happened, and retry the fire if it did not.",
}

const unreported: Explanation = {
  stage: 'RESULT',
  happened: 'has an unknown result because the run ended without reporting one',
  hint: "Check whether the work happened, and make the agent's handler return a result.",
}

const reported = (happened: string, hint: string | null = null): Explanation => ({
  stage: hint ? 'RESULT' : 'HEALTHY',
  happened,
  hint,
})

const READ_IT = "Read the fire's summary and output for the cause, fix it, then retry the fire."

const byStatus: Record<Result['status'], Explanation> = {
  SUCCESS: reported('succeeded'),
  PARTIAL: reported('succeeded in part'),
  SKIPPED: reported('was skipped by its agent', "Read the fire's summary for the agent's reason."),
  FAILED: reported('failed', READ_IT),
  TIMEOUT: reported('ran out of time', READ_IT),
  UNKNOWN: unreported,
}

function explanationOf(result: Result): Explanation {
  if (result.silent) return fellSilent
  if (result.ofTenant) return tenantsQuota
  if (result.forAdmins) return forAdmins
  if (result.replaced) return replaced
  if (result.unclaimed) return unclaimed
  if (result.unfilled) return unfilled
  if (result.redirected) return redirected
  if (result.status === 'UNKNOWN' && result.reason === 'TARGET_ERROR') return unreadable
  return result.reason ? byReason[result.reason] : byStatus[result.status]
}

/** Says what a result means and what to do about it. The words hold no content. */
export function explain(result: Result): Explanation {
  const explanation = explainCall(result) ?? explanationOf(result)
  const cause = result.exitCode ? `exit code ${result.exitCode}` : result.summary
  return cause ? { ...explanation, happened: `${explanation.happened} (${cause})` } : explanation
}
