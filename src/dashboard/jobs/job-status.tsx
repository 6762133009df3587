import {
  Ban,
  CalendarX,
  CircleAlert,
  CircleDot,
  CirclePause,
  CircleX,
  ClockAlert,
  Flag,
  LoaderCircle,
  PencilLine,
} from 'lucide-react'
import type { CronJobStatus } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { Badge, type Look } from '../ui/badge.tsx'

export const JOB_LOOKS: Record<CronJobStatus | 'DRAFT' | 'FAILING' | 'OVERDUE', Look> = {
  ACTIVE: { label: 'Active', tone: 'active', icon: CircleDot },
  FIRING: { label: 'Firing', tone: 'active', icon: LoaderCircle },
  PAUSED: { label: 'Paused', tone: 'neutral', icon: CirclePause },
  DRAFT: { label: 'Draft', tone: 'neutral', icon: PencilLine },
  COMPLETED: { label: 'Completed', tone: 'neutral', icon: Flag },
  EXPIRED: { label: 'Expired', tone: 'neutral', icon: CalendarX },
  CANCELLED: { label: 'Cancelled', tone: 'neutral', icon: Ban },
  FAILED: { label: 'Failed', tone: 'danger', icon: CircleX },
  FAILING: { label: 'Failing', tone: 'danger', icon: CircleAlert },
  OVERDUE: { label: 'Overdue', tone: 'warning', icon: ClockAlert },
}

const StatusFragment = graphql(`
  fragment JobStatus_job on CronJob { status draft failing overdue }
`)

export function JobStatus({ job, plain }: { job: FragmentType<typeof StatusFragment>; plain?: boolean }) {
  const { status, draft, failing, overdue } = readFragment(StatusFragment, job)
  return (
    <span className="inline">
      <Badge look={JOB_LOOKS[draft && status === 'ACTIVE' ? 'DRAFT' : status]} plain={plain} />
      {failing && status !== 'FAILED' && <Badge look={JOB_LOOKS.FAILING} />}
      {overdue && <Badge look={JOB_LOOKS.OVERDUE} />}
    </span>
  )
}
