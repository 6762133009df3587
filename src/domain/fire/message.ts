import type { Changes } from '../changes.ts'
import { newId } from '../ids.ts'
import type { MessageTarget } from '../job/target.ts'
import type { Fire } from '../model.ts'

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
