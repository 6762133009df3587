import { Bot, CalendarClock, CircleDashed, Hand, LifeBuoy, Send, Server } from 'lucide-react'
import type { DeliveryStatus, FireTimeline_FireFragment as Fire, ResultSource } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import type { Look } from '../ui/badge.tsx'
import { between, duration, plural } from '../ui/format.ts'
import { Card } from '../ui/page.tsx'
import { Countdown } from '../ui/time.tsx'
import { OUTCOMES } from './outcome.ts'
import { LastError, Report, Step } from './step.tsx'

const TimelineFragment = graphql(`
  fragment FireTimeline_fire on Fire {
    status
    origin
    scheduledFor
    missedOccurrences
    latenessMs
    startedAt
    finishedAt
    delivery { status attempts lastError deliveredAt nextAttemptAt }
    result { status source ...Report_result }
    lateResult { status ...Report_result }
  }
`)

const SCHEDULED: Look = { label: 'Came due', tone: 'neutral', icon: CalendarClock }
const MANUAL: Look = { label: 'Run by hand', tone: 'neutral', icon: Hand }
const ORIGINS = {
  SCHEDULE: SCHEDULED,
  RUN_NOW: MANUAL,
  RETRY: MANUAL,
  BACKFILL: { ...MANUAL, label: 'Backfilled' },
  PING: { ...MANUAL, label: 'Ran off schedule' },
}
const NOTHING: Look = { label: 'None yet', tone: 'neutral', icon: CircleDashed }

// Delivered is not green: reaching the target says nothing about the work.
const DELIVERIES: Record<DeliveryStatus, Look> = {
  PENDING: OUTCOMES.PENDING,
  DELIVERED: { label: 'Delivered', tone: 'neutral', icon: Send },
  FAILED: OUTCOMES.FAILED,
  SKIPPED: { ...OUTCOMES.SKIPPED, label: 'Not delivered' },
}

const SOURCES: Record<ResultSource, Look & { meaning: string }> = {
  AGENT: { label: 'Agent', tone: 'neutral', icon: Bot, meaning: 'Whoever did the work reported this result.' },
  SYSTEM: {
    label: 'System',
    tone: 'neutral',
    icon: Server,
    meaning: 'The server recorded this result from what it saw.',
  },
  RUNTIME_FALLBACK: {
    label: 'Runtime fallback',
    tone: 'warning',
    icon: LifeBuoy,
    meaning: 'The run ended without a report.',
  },
}

export function FireTimeline(props: { fire: FragmentType<typeof TimelineFragment> }) {
  const fire = readFragment(TimelineFragment, props.fire)
  const { delivery, result, lateResult } = fire
  const unsourced = fire.status === 'HANDED_OFF' ? { ...NOTHING, label: 'None' } : NOTHING

  return (
    <Card title="Timeline">
      <ol className="timeline">
        <Step name="Schedule" look={ORIGINS[fire.origin]} at={fire.scheduledFor}>
          {fire.latenessMs != null && <p>Started {duration(fire.latenessMs)} after it was due.</p>}
          {fire.missedOccurrences > 0 && <p>Stands in for {plural(fire.missedOccurrences, 'missed occurrence')}.</p>}
        </Step>
        <Step name="Delivery" look={DELIVERIES[delivery.status]} at={delivery.deliveredAt}>
          {delivery.attempts > 0 && <p>{plural(delivery.attempts, 'attempt')}.</p>}
          {delivery.nextAttemptAt && (
            <p>
              Next attempt: <Countdown to={delivery.nextAttemptAt} />.
            </p>
          )}
          <LastError error={delivery.lastError} />
        </Step>
        <ResultStep fire={fire} />
        <Step name="Source" look={result ? SOURCES[result.source] : unsourced}>
          {result && <p>{SOURCES[result.source].meaning}</p>}
        </Step>
        {lateResult && (
          <Step name="Late report" look={{ ...OUTCOMES[lateResult.status], tone: 'neutral' }}>
            <p>It came after the fire had ended, and changed nothing.</p>
            <Report result={lateResult} />
          </Step>
        )}
      </ol>
    </Card>
  )
}

function ResultStep({ fire: { status, result, startedAt, finishedAt } }: { fire: Fire }) {
  if (status === 'HANDED_OFF') {
    return (
      <Step name="Result" look={OUTCOMES.HANDED_OFF} at={finishedAt}>
        <p>The fire has no result of its own. The workflow run above says how the work went.</p>
      </Step>
    )
  }
  if (!result) return <Step name="Result" look={status === 'RUNNING' ? OUTCOMES.RUNNING : NOTHING} />
  return (
    <Step name="Result" look={OUTCOMES[result.status]} at={finishedAt}>
      {startedAt && finishedAt && <p>Took {between(startedAt, finishedAt)}.</p>}
      <Report result={result} />
    </Step>
  )
}
