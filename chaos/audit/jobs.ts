import { deliveriesOf } from './deliveries.ts'
import { type Acknowledged, type Evidence, groupBy, type StoredFire, show, type Timetable } from './evidence.ts'

const iso = (time: number) => new Date(time).toISOString()

/** Every acknowledged mutation is there, once, however often it had to be sent. */
export function* checkMutations(evidence: Evidence): Iterable<string> {
  const { acknowledged, jobs, confirmations, backfills, fires, auditEntries } = evidence
  const promised = new Map<string, Acknowledged['fields']>()
  for (const { id, fields } of acknowledged) promised.set(id, { ...promised.get(id), ...fields })

  const rows = new Map<string, object>([...jobs, ...confirmations, ...backfills, ...fires].map((row) => [row.id, row]))
  for (const { id, status } of deliveriesOf(evidence)) if (!rows.has(id)) rows.set(id, { resultStatus: status })
  for (const [id, fields] of promised) {
    const row = rows.get(id)
    const holds = row && Object.entries(fields).every(([name, value]) => Reflect.get(row, name) === value)
    if (!holds) yield `${id} was acknowledged as ${show(fields)}, and the database has ${show(row)}`
  }
  for (const row of [
    ...jobs,
    ...confirmations,
    ...backfills,
    ...fires.filter(({ manual, backfillId, targetKind }) => manual && !backfillId && targetKind !== 'PING'),
  ]) {
    if (!promised.has(row.id)) yield `${show(row)} is stored, and no reply named it`
  }

  const [asked, logged] = [acknowledged, auditEntries].map((entries) => {
    const of = groupBy<{ lineageId: string; action?: string }>(entries, ({ lineageId }) => lineageId)
    return (lineageId: string) =>
      show(
        of(lineageId)
          .flatMap(({ action }) => action ?? [])
          .sort(),
      )
  })
  for (const lineageId of new Set(acknowledged.map((each) => each.lineageId))) {
    const [expected, found] = [asked?.(lineageId), logged?.(lineageId)]
    if (expected !== found) yield `${lineageId} was acknowledged ${expected}, and its audit log has ${found}`
  }
}

/** `fires` are in the order of their making. */
function* checkTimetable(timetable: Timetable, fires: StoredFire[]): Iterable<string> {
  const { lineageId, firstAt, everyMs, owedUntil } = timetable
  // A once job has a second occurrence only at the end of time.
  const step = everyMs ?? Number.MAX_SAFE_INTEGER
  const oldestOf = ({ scheduledFor, missedOccurrences }: StoredFire) => scheduledFor - missedOccurrences * step
  // After the clock has jumped back, an occurrence that was only counted does get its fire.
  const cameRoundAgain = (fire: StoredFire, index: number) =>
    fire.missedOccurrences === 0 &&
    fires.some(
      (other, at) => at < index && oldestOf(other) <= fire.scheduledFor && fire.scheduledFor < other.scheduledFor,
    )
  // So does one from before the job was made, but only while the clock stands there.
  const isFromBefore = ({ scheduledFor, createdAt }: StoredFire) => scheduledFor < firstAt && createdAt < firstAt
  const once = fires.filter((fire, index) => !isFromBefore(fire) && !cameRoundAgain(fire, index))
  let { resumes } = timetable
  let next = firstAt
  for (const fire of once.toSorted((a, b) => a.scheduledFor - b.scheduledFor)) {
    const [{ id, scheduledFor, missedOccurrences }, oldest] = [fire, oldestOf(fire)]
    if ((scheduledFor - firstAt) % step !== 0) yield `${id} is for ${iso(scheduledFor)}, which is no occurrence`
    else if (oldest < next) yield `${id}, with ${missedOccurrences} missed, counts an occurrence again or too early`
    else if (oldest > next && resumes-- <= 0) yield `${lineageId} has nothing from ${iso(next)} until ${iso(oldest)}`
    next = scheduledFor + step
  }
  if (owedUntil !== null && next <= owedUntil) yield `${lineageId} has nothing from ${iso(next)} on`
}

/** Every occurrence is accounted for exactly once: fired, skipped, or counted as missed by the next fire. */
export function* checkOccurrences({ timetables, fires, feed }: Evidence): Iterable<string> {
  const firstEvents = new Map(feed.map(({ id }, index) => [id, index] as const).reverse())
  const inOrder = fires.toSorted((a, b) => (firstEvents.get(a.id) ?? 0) - (firstEvents.get(b.id) ?? 0))
  const firesOf = groupBy(inOrder, ({ lineageId, manual }) => (manual ? null : lineageId))
  for (const timetable of timetables) yield* checkTimetable(timetable, firesOf(timetable.lineageId))
}
