import DataLoader from 'dataloader'
import type { z } from 'zod'
import { requireKind } from '../../domain/access/access.ts'
import { servesOwner } from '../../domain/access/scope.ts'
import { found, refuse, within } from '../../domain/refusal.ts'
import { requireUse } from '../../domain/workflow/access.ts'
import type { GivenSecrets, Variable } from '../../spec/field.ts'
import {
  type GivenTarget,
  type Target,
  type TargetKind,
  targetKinds,
  targetOutlines,
  targets,
} from '../../spec/targets.ts'
import { findPrincipals, findWorkflows } from '../../store/rows.ts'
import { inOrder } from '../../store/tables.ts'
import type { Saving } from '../../targets/handler.ts'
import { targetHandlers } from '../../targets/index.ts'
import { checkRequest } from '../../targets/webhook/check.ts'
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

const kindOf = (input: TargetInput | null) =>
  kinds.find(({ name }) => input?.[name] != null) ?? refuse('INVALID_INPUT', 'target cannot be null.', ['target'])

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
      found(workflow?.tenantId === home.tenantId && !workflow.deletedAt ? workflow : null, 'workflow', ['workflowId'])
      requireUse(principal, workflow, ['workflowId'])
    },
  }

  return async (input, previous, templates) => {
    const { kind, name, schema } = kindOf(input)
    requireKind(principal, kind)
    return within(['target', name], () =>
      check(kind, parse(schema, input?.[name]), templates ? { ...saving, templates } : saving, previous),
    )
  }
}

/**
 * For a target that is only looked at, and never stored. It applies the rules that need no server and no rights, and
 * takes each secret to have its stored value, so that nobody can try a guess against one.
 */
export const readTargetAlone: TargetReader = async (input, previous, templates) => {
  const { kind, name, schema } = kindOf(input)
  return within(['target', name], () => {
    const target = { kind, ...parse(schema, input?.[name]) } as Target
    for (const field of targetOutlines[kind].fields.filter(({ secret }) => secret)) {
      const stored: Variable[] = (previous?.kind === kind && Reflect.get(previous, field.name)) || []
      const given: GivenSecrets = Reflect.get(target, field.name)
      const keyOf = (name: string) => (field.secret === 'header' ? name.toLowerCase() : name)
      const kept = (name: string) => stored.find((each) => keyOf(each.name) === keyOf(name))?.value
      const values = given?.map(({ name, value }) => ({ name, value: kept(name) ?? value ?? '' }))
      Reflect.set(target, field.name, given === undefined ? stored : (values ?? []))
    }
    if (target.kind === 'WEBHOOK') checkRequest(target, templates)
    return target
  })
}
