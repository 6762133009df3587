import { type IdType, typeOfId } from '../../domain/ids.ts'
import { refuse } from '../../domain/refusal.ts'
import { builder } from '../builder.ts'
import type { Context } from '../context.ts'
import { Node } from './refs.ts'
import { findWorkflow } from './workflow.ts'

type Finder = (context: Context, id: string) => Promise<{ id: string } | null> | null

const finders: Partial<Record<IdType, Finder>> = {
  CronJob: ({ load }, id) => load.visible(load.job(id)),
  Fire: ({ load }, id) => load.visible(load.fire(id)),
  Message: ({ load }, id) => load.visible(load.message(id)),
  WorkflowRun: ({ load }, id) => load.visible(load.run(id)),
  Confirmation: ({ load }, id) => load.visible(load.confirmation(id)),
  Notification: ({ load }, id) => load.visible(load.notification(id)),
  Workflow: findWorkflow,
  Principal: ({ load, principal }, id) =>
    principal.role !== 'AGENT' || principal.id === id ? load.principal(id) : null,
  Channel: ({ load, principal }, id) => (principal.role === 'ADMIN' ? load.channel(id) : null),
}

builder.queryField('node', (t) =>
  t.field({
    type: Node,
    nullable: true,
    description: 'Anything by its id. Null if the caller may not see it.',
    args: { id: t.arg.id({ required: true }) },
    resolve(_, { id }, context) {
      const type = typeOfId(id) ?? refuse('INVALID_INPUT', 'id is not an id that this API gave out.', ['id'])
      return finders[type]?.(context, id)
    },
  }),
)
