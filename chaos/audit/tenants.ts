import { answerTo, type Evidence, groupBy, isErased, type StoredFire, show, type Witnessed } from './evidence.ts'

const nameOf = (owner: string | null) => owner ?? 'the service'

/** No event, claim or message crosses tenants. Whose a job is comes from who made it, not from the database. */
export function* checkTenants({ tenancy, feed, claims, messages, fires }: Evidence): Iterable<string> {
  const ownerOf = (lineageId: string | null) => tenancy.owners[lineageId ?? ''] ?? null
  const feedOf = groupBy(feed, ({ kind, lineageId }) => `${ownerOf(lineageId)} ${kind}`)
  for (const { tenant, kind, cursors } of tenancy.heard) {
    const owed = feedOf(`${tenant} ${kind}`).map(({ cursor }) => cursor)
    const at = (cursors.length > owed.length ? cursors : owed).findIndex((_, i) => cursors[i] !== owed[i])
    if (at >= 0) yield `${tenant} is owed ${show(owed[at])} as ${kind} event ${at + 1}, and got ${show(cursors[at])}`
  }
  for (const { fireId, lineageId, tenant, serves } of claims) {
    const owner = ownerOf(lineageId)
    if (tenant !== owner) yield `${fireId} is of ${nameOf(owner)}, and its claim named ${nameOf(tenant)}`
    if (serves !== 'all' && serves !== owner) yield `${fireId} is of ${nameOf(owner)}, and went to ${nameOf(serves)}`
  }
  for (const { id, lineageId, tenant } of [...messages, ...fires]) {
    const owner = ownerOf(lineageId)
    if (tenant !== owner) yield `${id} is of ${nameOf(owner)}, and is stored for ${nameOf(tenant)}`
  }
}

const succeeded = (status?: string | null) => status === 'SUCCESS' || status === 'PARTIAL'

/** An answer that comes after a silence counts too. */
const isAnswered = ({ resultStatus, lateStatus }: StoredFire) =>
  succeeded(resultStatus) || (resultStatus === 'TIMEOUT' && succeeded(lateStatus))

/** A successful run's answer is stored once, where its job asks, and linked from its fire. No other is stored. */
export function* checkReplies({ fires, messages }: Evidence): Iterable<string> {
  const messagesOf = groupBy(messages, ({ fireId }) => fireId)
  const asking = fires.filter(({ replyTo }) => replyTo)
  for (const fire of asking) {
    const owed = isAnswered(fire) ? [[fire.messageId, fire.replyTo, answerTo(fire.id)]] : []
    const found = messagesOf(fire.id).map(({ id, conversationId, text }) => [id, conversationId, text])
    if (show(owed) !== show(found))
      yield `${fire.id} (${fire.resultStatus}) is owed ${show(owed)}, and has ${show(found)}`
  }
  if (!asking.some(isAnswered)) yield 'No run was answered'
}

/** No row of any table holds an erased tenant's key, or the id of it, its principal or its jobs. */
export function* checkErasure({ tenancy, traces }: Evidence): Iterable<string> {
  for (const { table, trace } of traces) yield `${table} still holds ${trace}`
  if (tenancy.erased.length === 0) yield 'No tenant was erased'
}

/**
 * What clients saw of erased tenants has no rows left to be held against. An event is left out if the feed has blanked
 * it. Were it another's, the rows would show that it is missing.
 */
export function withoutErased(witnessed: Witnessed, feed: Evidence['feed']): Witnessed {
  const blanked = new Set(feed.filter(({ kind }) => kind === null).map(({ cursor }) => cursor))
  const kept = <Event extends { cursor: string }>(events: Event[]) =>
    events.filter(({ cursor }) => !blanked.has(cursor))
  return {
    ...witnessed,
    acknowledged: witnessed.acknowledged.filter(({ lineageId }) => !isErased(witnessed.tenancy, lineageId)),
    transitions: kept(witnessed.transitions),
    notificationEvents: kept(witnessed.notificationEvents),
    jobEvents: kept(witnessed.jobEvents),
    messageEvents: kept(witnessed.messageEvents),
  }
}
