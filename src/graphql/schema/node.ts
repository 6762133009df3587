import { type IdType, idPrefixes, typeOfId } from '../../domain/ids.ts'
import { refuse } from '../../domain/refusal.ts'
import { builder } from '../builder.ts'
import type { Finder } from '../finder.ts'
import { Node } from './refs.ts'

const finders: Partial<Record<IdType, (find: Finder, id: string) => Promise<{ id: string } | null>>> = {
  CronJob: (find, id) => find.job(id),
  Fire: (find, id) => find.fire(id),
  Message: (find, id) => find.message(id),
  WorkflowRun: (find, id) => find.run(id),
  Backfill: (find, id) => find.backfill(id),
  Confirmation: (find, id) => find.confirmation(id),
  Notification: (find, id) => find.notification(id),
  Workflow: (find, id) => find.workflow(id),
  Principal: (find, id) => find.principal(id),
  Calendar: (find, id) => find.calendar(id),
  Pool: (find, id) => find.pool(id),
  Tenant: (find, id) => find.tenant(id),
  Lineage: async (find, id) => {
    const current = await find.currentJob(id.replace(idPrefixes.Lineage, idPrefixes.CronJob))
    return current && { id, job: current }
  },
  Incident: (find, id) => find.incident(id),
  Mute: (find, id) => find.mute(id),
  Channel: (find, id) => find.channel(id),
}

builder.queryField('node', (t) =>
  t.field({
    type: Node,
    nullable: true,
    access: 'everyone',
    description: 'Anything by its id. Null if the caller may not see it.',
    args: { id: t.arg.id({ required: true }) },
    resolve(_, { id }, { find }) {
      const type = typeOfId(id) ?? refuse('INVALID_INPUT', 'id is not an id that this API gave out.', ['id'])
      return finders[type]?.(find, id)
    },
  }),
)
