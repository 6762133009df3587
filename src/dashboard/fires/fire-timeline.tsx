import { Bot, CalendarClock, CircleDashed, Hand, HeartPulse, LifeBuoy, Reply, Send, Server } from 'lucide-react'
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
    cronJob { id target { __typename } }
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

// A monitor sends nothing: it waits to hear from the work.
const NO_PING: Look = { label: 'None came', tone: 'neutral', icon: CircleDashed }
const PINGS: Record<DeliveryStatus, Look> = {
  PENDING: NOTHING,
  DELIVERED: { label: 'Received', tone: 'neutral', icon: HeartPulse },
  FAILED: NO_PING,
  SKIPPED: NO_PING,
}

type Source = Look & { meaning: string }

const SOURCES: Record<ResultSource, Source> = {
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

/** The API calls all work that reports for itself an agent. */
const REPORTERS: Record<string, Source> = {
  PingTarget: { label: 'Ping', tone: 'neutral', icon: HeartPulse, meaning: 'The work reported this to its ping URL.' },
  WebhookTarget: { label: 'Callback', tone: 'neutral', icon: Reply, meaning: 'The receiver reported this result.' },
}

export function FireTimeline(props: { fire: FragmentType<typeof TimelineFragment> }) {
  const fire = readFragment(TimelineFragment, props.fire)
  const { delivery, result, lateResult } = fire
  const target = fire.cronJob.target.__typename
  const source = result && ((result.source === 'AGENT' && REPORTERS[target]) || SOURCES[result.source])

  return (
    <Card title="Timeline">
      <ol className="timeline">
        <Step name="Schedule" look={ORIGINS[fire.origin]} at={fire.scheduledFor}>
          {fire.latenessMs != null && <p>Started {duration(fire.latenessMs)} after it was due.</p>}
          {fire.missedOccurrences > 0 && <p>Stands in for {plural(fire.missedOccurrences, 'missed occurrence')}.</p>}
        </Step>
        {target === 'PingTarget' ? (
          <Step name="Ping" look={PINGS[delivery.status]} at={delivery.deliveredAt} />
        ) : (
          <DeliveryStep delivery={delivery} />
        )}
        <ResultStep fire={fire} />
        {source && (
          <Step name="Source" look={source}>
            <p>{source.meaning}</p>
          </Step>
        )}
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

function DeliveryStep({ delivery }: Pick<Fire, 'delivery'>) {
  return (
    <Step name="Delivery" look={DELIVERIES[delivery.status]} at={delivery.deliveredAt}>
      {delivery.attempts > 0 && <p>{plural(delivery.attempts, 'attempt')}.</p>}
      {delivery.nextAttemptAt && (
        <p>
          Next attempt: <Countdown to={delivery.nextAttemptAt} />.
        </p>
      )}
      <LastError error={delivery.lastError} />
    </Step>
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
