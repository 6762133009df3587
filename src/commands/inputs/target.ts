import DataLoader from 'dataloader'
import { z } from 'zod'
import { requireKind, requireTarget } from '../../domain/access/access.ts'
import { type Target, type TargetKind, targetKinds } from '../../domain/job/target.ts'
import { found, refuse, within } from '../../domain/refusal.ts'
import { findPrincipals, findWorkflows } from '../../store/rows.ts'
import { inOrder } from '../../store/tables.ts'
import { parseActionInput } from '../../targets/action/actions.ts'
import type { Caller } from '../caller.ts'
import { integer, json, list, orNull, parse, prose, refusalOf, text, verbatim } from './parse.ts'
import { resolveSecrets } from './secrets.ts'
import { readWebhook } from './webhook.ts'

const MAX_TEXT = 100_000

const messageInput = z.object({ conversationId: text(255), text: prose(MAX_TEXT) })
const agentInput = z.object({ agentId: text(100), message: prose(MAX_TEXT), payload: json })
const actionInput = z.object({ name: text(100), input: json })
const workflowInput = z.object({ workflowId: text(100), input: json })
const commandInput = z.object({
  agentId: text(100),
  command: prose(MAX_TEXT),
  stdin: orNull(verbatim(MAX_TEXT)),
  env: list(
    z.object({ name: text(200).regex(/^[^=]*$/, 'cannot contain "="'), value: verbatim(32_768).nullish() }),
    200,
  ).nullish(),
  timeoutSeconds: orNull(integer(1, 2_000_000)),
})

export type TargetInput = Partial<Record<Lowercase<TargetKind>, unknown>>

/** `previous` is the target that this one replaces. Refusals are under `target`. */
export type TargetReader = (input: TargetInput | null, previous?: Target) => Promise<Target>

/** One reader serves a whole request, so that a thousand jobs cost one lookup. */
export function targetReader(caller: Caller): TargetReader {
  const { db, actions, principal } = caller
  const principals = new DataLoader(inOrder((ids) => findPrincipals(db, ids)))
  const workflows = new DataLoader(inOrder((ids) => findWorkflows(db, ids)))

  async function requireAgent(id: string): Promise<void> {
    const agent = await principals.load(id)
    if (found(agent?.role === 'AGENT' ? agent : null, 'agent', ['agentId']).revokedAt) {
      refuse('INVALID_INPUT', 'agentId names an agent that has been revoked.', ['agentId'])
    }
  }

  const readers: Record<TargetKind, (value: unknown, previous?: Target) => Promise<Target>> = {
    WEBHOOK: (value, previous) => readWebhook(caller, value, previous),
    MESSAGE: async (value) => ({ kind: 'MESSAGE', ...parse(messageInput, value) }),
    async AGENT(value) {
      const target = { kind: 'AGENT' as const, ...parse(agentInput, value) }
      requireTarget(principal, target, ['agentId'])
      await requireAgent(target.agentId)
      return target
    },
    async COMMAND(value, previous) {
      const input = parse(commandInput, value)
      await requireAgent(input.agentId)
      // Stored values go to the same runner only.
      const before = previous?.kind === 'COMMAND' ? previous : null
      if (input.env === undefined && before?.env.length && before.agentId !== input.agentId) {
        refuse('INVALID_INPUT', 'env must be given again, as the command goes to another agent.', ['env'])
      }
      return {
        kind: 'COMMAND',
        ...input,
        env: resolveSecrets('env', input.env, before?.agentId === input.agentId ? before.env : []),
      }
    },
    async ACTION(value) {
      const target = parse(actionInput, value)
      const action = actions.get(target.name)
      if (!action) refuse('INVALID_INPUT', `No action is named ${target.name}; the actions query lists them.`, ['name'])
      const { error } = await parseActionInput(action, target.input)
      if (error) throw refusalOf(error, ['input'], (name, message) => `${name} does not fit the action: ${message}`)
      return { kind: 'ACTION', ...target }
    },
    async WORKFLOW(value) {
      const target = parse(workflowInput, value)
      found(await workflows.load(target.workflowId), 'workflow', ['workflowId'])
      return { kind: 'WORKFLOW', ...target }
    },
  }

  return async (input, previous) => {
    const keyOf = (kind: TargetKind) => kind.toLowerCase() as Lowercase<TargetKind>
    const kind = targetKinds.find((kind) => input?.[keyOf(kind)] != null)
    if (!kind) refuse('INVALID_INPUT', 'target cannot be null.', ['target'])
    requireKind(principal, kind)
    return within(['target', keyOf(kind)], () => readers[kind](input?.[keyOf(kind)], previous))
  }
}
