import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { Stat } from '../ui/stat.tsx'
import { RelativeTime } from '../ui/time.tsx'

const LivenessFragment = graphql(`
  fragment Liveness_fire on Fire { status startedAt heartbeatAt progressAt progressNote delivery { nextAttemptAt } }
`)

const since = (at?: string | null) => (at ? <RelativeTime at={at} units={2} /> : 'None yet')

/** A run is judged by its silence, so a live one shows how long that has lasted. */
export function Liveness(props: { fire: FragmentType<typeof LivenessFragment> }) {
  const fire = readFragment(LivenessFragment, props.fire)
  if (fire.status !== 'RUNNING' || !fire.startedAt || fire.delivery.nextAttemptAt) return null
  return (
    <dl className="card stats">
      <Stat label="Started" value={since(fire.startedAt)} />
      <Stat label="Last heartbeat" value={since(fire.heartbeatAt)} />
      <Stat label="Last progress" value={since(fire.progressAt)} note={fire.progressNote} />
    </dl>
  )
}
