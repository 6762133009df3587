import DataLoader from 'dataloader'
import type { z } from 'zod'
import { requireKind } from '../../domain/access/access.ts'
import { servesOwner } from '../../domain/access/scope.ts'
import { found, refuse, within } from '../../domain/refusal.ts'
import { requireUse } from '../../domain/workflow/access.ts'
import { type GivenTarget, type Target, type TargetKind, targetKinds, targets } from '../../spec/targets.ts'
import { findPrincipals, findWorkflows } from '../../store/rows.ts'
import { inOrder } from '../../store/tables.ts'
import type { Saving } from '../../targets/handler.ts'
import { targetHandlers } from '../../targets/index.ts'
import { type Caller, homeIdOf } from '../caller.ts'
import { json, parse } from './parse.ts'

export type TargetInput = Partial<Record<Lowercase<TargetKind>, unknown>>

/** `previous` is the target that this one replaces. Refusals are under `target`. */
export type TargetReader = (input: TargetInput | null, previous?: Target, templates?: boolean) => Promise<Target>

/** Each kind's own rules, and for its JSON the limits of what can be stored. */
const kinds = targetKinds.map(({ kind, name, fields }) => {
  const limits = fields.filter(({ type }) => type === 'json').map((field) => [field.name, json] as const)
  const schema: z.ZodObject = targets[kind].schema
  return { kind, name, schema: schema.extend(Object.fromEntries(limits)) }
})

function check<Kind extends TargetKind>(kind: Kind, fields: object, saving: Saving, previous?: Target) {
  const before = previous?.kind === kind ? (previous as Target<Kind>) : undefined
  return targetHandlers[kind].check({ kind, ...fields } as GivenTarget<Kind>, saving, before)
}

/** One reader serves a whole request, so that a thousand jobs cost one lookup. */
export function targetReader(caller: Caller): TargetReader {
  const { db, principal } = caller
  const home = { tenantId: homeIdOf(caller) }
  const principals = new DataLoader(inOrder((ids) => findPrincipals(db, ids)))
  const workflows = new DataLoader(inOrder((ids) => findWorkflows(db, ids)))

  const saving: Saving = {
    ...caller,
    async requireAgent(id) {
      const agent = await principals.load(id)
      if (found(agent?.role === 'AGENT' && servesOwner(agent, home) ? agent : null, 'agent', ['agentId']).revokedAt) {
        refuse('INVALID_INPUT', 'agentId names an agent that has been revoked.', ['agentId'])
      }
    },
    async requireWorkflow(id) {
      const workflow = await workflows.load(id)
      found(workflow?.tenantId === home.tenantId ? workflow : null, 'workflow', ['workflowId'])
      requireUse(principal, workflow, ['workflowId'])
    },
  }

  return async (input, previous, templates) => {
    const given = kinds.find(({ name }) => input?.[name] != null)
    if (!given) refuse('INVALID_INPUT', 'target cannot be null.', ['target'])
    const { kind, name, schema } = given
    requireKind(principal, kind)
    return within(['target', name], () =>
      check(kind, parse(schema, input?.[name]), templates ? { ...saving, templates } : saving, previous),
    )
  }
}
