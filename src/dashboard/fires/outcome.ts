import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleX,
  Contrast,
  CornerUpRight,
  LoaderCircle,
  SkipForward,
  TimerOff,
} from 'lucide-react'
import type { FireStatus, ResultStatus, WorkflowRunStatus } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import type { Look } from '../ui/badge.tsx'

export type Outcome = ResultStatus | Exclude<FireStatus, 'FINISHED'>

export const OUTCOMES: Record<Outcome, Look> = {
  SUCCESS: { label: 'Succeeded', tone: 'success', icon: CircleCheck },
  PARTIAL: { label: 'Partial', tone: 'warning', icon: Contrast },
  FAILED: { label: 'Failed', tone: 'danger', icon: CircleX },
  TIMEOUT: { label: 'Timed out', tone: 'danger', icon: TimerOff },
  UNKNOWN: { label: 'Unknown', tone: 'warning', icon: CircleHelp },
  SKIPPED: { label: 'Skipped', tone: 'neutral', icon: SkipForward },
  HANDED_OFF: { label: 'Handed off', tone: 'handoff', icon: CornerUpRight },
  RUNNING: { label: 'Running', tone: 'active', icon: LoaderCircle },
  PENDING: { label: 'Pending', tone: 'neutral', icon: CircleDashed },
}

export const RUN_LOOKS: Record<WorkflowRunStatus, Look> = {
  PENDING: OUTCOMES.PENDING,
  RUNNING: OUTCOMES.RUNNING,
  SUCCEEDED: OUTCOMES.SUCCESS,
  FAILED: OUTCOMES.FAILED,
  CANCELLED: { label: 'Cancelled', tone: 'neutral', icon: Ban },
}

const OutcomeFragment = graphql(`
  fragment Outcome_fire on Fire {
    status
    result { status }
    workflowRun { id status }
  }
`)

/** How a fire stands, in a word. A linked run can make a hand-off look bad, but never like a success. */
export function outcomeOf(fire: FragmentType<typeof OutcomeFragment>): Look & { outcome: Outcome } {
  const { status, result, workflowRun } = readFragment(OutcomeFragment, fire)
  if (workflowRun?.status === 'FAILED') return { ...OUTCOMES.FAILED, outcome: 'FAILED', label: 'Run failed' }
  const outcome = status === 'FINISHED' ? (result?.status ?? 'UNKNOWN') : status
  return { ...OUTCOMES[outcome], outcome }
}
