import { stringifyJson } from '../../json.ts'
import type { Changes } from '../changes.ts'
import { newId } from '../ids.ts'
import type { MessageTarget } from '../job/target.ts'
import type { Fire, Result, Work } from '../model.ts'
import { targetOf } from '../task/task.ts'
import { succeeded } from './results.ts'

/** A message is stored by the transaction that delivers it, which is what makes it exactly once. */
export function storeMessage(
  changes: Changes,
  fire: Fire,
  { conversationId, text }: Omit<MessageTarget, 'kind'>,
): string {
  const id = newId('Message')
  const { lineageId, tenantId } = fire
  changes.messages.push({ id, conversationId, text, fireId: fire.id, lineageId, tenantId, createdAt: changes.now })
  changes.emit(fire, ['message', id, lineageId, conversationId])
  return id
}

/** Stores a successful run's answer where its target asks for it: the summary, else the output. */
export function storeReply(changes: Changes, work: Work, result: Result): void {
  const [{ fire }, target, { detail, output }] = [work, targetOf(work), result]
  if (target.kind !== 'AGENT' || !target.replyTo || !succeeded(result)) return
  const text = detail?.trim() ? detail : typeof output === 'string' || output == null ? output : stringifyJson(output)
  if (!text?.trim()) return
  const id = storeMessage(changes, fire, { conversationId: target.replyTo, text })
  if (!work.step) changes.fires.change(Object.assign(fire, { messageId: id }))
}
