import { CircleCheck, CirclePause, CircleX } from 'lucide-react'
import { Link } from 'wouter'
import { connection } from '../api/socket.ts'
import { useStore } from '../api/store.ts'
import { useScheduler } from '../shell/scheduler.tsx'
import type { Look } from '../ui/badge.tsx'
import { number, plural } from '../ui/format.ts'
import { Stat } from '../ui/stat.tsx'
import { RelativeTime } from '../ui/time.tsx'

const RUNNING: Look = { label: 'Running', tone: 'success', icon: CircleCheck }
const SUSPENDED: Look = { label: 'Suspended', tone: 'warning', icon: CirclePause }
const DOWN: Look = { label: 'Down', tone: 'danger', icon: CircleX }

export function Health({ failing, overdue }: { failing: number; overdue: number }) {
  const lastKnown = useScheduler()
  // Out of reach is not the same as running.
  const scheduler = useStore(connection) === 'lost' ? undefined : lastKnown
  const look = scheduler && (scheduler.suspended ? SUSPENDED : scheduler.alive ? RUNNING : DOWN)

  return (
    <dl className="card stats">
      <Stat
        label="Scheduler"
        tone={look?.tone}
        value={
          look && (
            <>
              <look.icon /> {look.label}
            </>
          )
        }
        note={
          scheduler?.lastTickAt && (
            <>
              {plural(scheduler.nodes, 'node')} · last tick <RelativeTime at={scheduler.lastTickAt} />
            </>
          )
        }
      />
      <Stat
        label="Failing"
        tone={failing > 0 ? 'danger' : undefined}
        value={<Link href="/?status=failing">{plural(failing, 'job')}</Link>}
        note="Lost its last run, or is stuck"
      />
      <Stat
        label="Overdue"
        tone={overdue > 0 ? 'warning' : undefined}
        value={<Link href="/?status=overdue">{plural(overdue, 'job')}</Link>}
        note="Due, but not fired"
      />
      <Stat
        label="Open fires"
        value={scheduler && <Link href="/fires?result=open">{number(scheduler.openFires)}</Link>}
        note="Pending or running"
      />
    </dl>
  )
}
