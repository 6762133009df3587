import { type IdType, idPrefixes, typeOfId } from '../../domain/ids.ts'
import type * as Model from '../../domain/model.ts'
import { refuse, type UserError as UserErrorShape } from '../../domain/refusal.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf } from '../connection.ts'
import { type Cost, FEW } from '../field-options.ts'

/** The types that refer to each other. Each one's fields are in its own file. */

export const Node = builder.interfaceRef<{ id: string }>('Node').implement({
  description: 'Something that `node(id:)` can fetch.',
  fields: (t) => ({ id: t.exposeID('id', { description: 'Opaque, and unique across all types.' }) }),
  resolveType: ({ id }) => typeOfId(id),
})

export const CronJob = builder.objectRef<Model.Job>('CronJob')
export const Fire = builder.objectRef<Model.Fire>('Fire')
export const Message = builder.objectRef<Model.Message>('Message')
export const Workflow = builder.objectRef<Model.Workflow>('Workflow')
export const WorkflowRun = builder.objectRef<Model.Run>('WorkflowRun')
export const Confirmation = builder.objectRef<Model.Confirmation>('Confirmation')
export const Notification = builder.objectRef<Model.Notification>('Notification')
export const Principal = builder.objectRef<Model.Principal>('Principal')
export const Tenant = builder.objectRef<Model.Tenant>('Tenant')

export const FireConnection = connectionOf(Fire, { counted: true })

const UserErrorCode = enumOf('UserErrorCode', 'Why a mutation was refused.', {
  INVALID_INPUT: 'A value is malformed, out of range or too large.',
  NOT_FOUND: 'Nothing that the caller may see has this id.',
  FORBIDDEN: "The caller's role or grant does not allow it.",
  DRIFT: 'The job has changed since `expectedVersion`. `currentJob` is how it stands now.',
  JOB_TERMINAL: 'The job has ended or been replaced. It can only be duplicated.',
  JOB_FIRING: 'Work of the job is open, which the new fire would overlap.',
  NO_FUTURE_OCCURRENCE: 'The job would never fire.',
  DUPLICATE_KEY: 'A live job with another definition has this `dedupeKey`.',
  IDEMPOTENCY_CONFLICT: 'The `idempotencyKey` was used with other input in the last 24 hours.',
  CONFIRMATION_CLOSED: 'The confirmation has expired, or was decided the other way.',
  IN_USE: 'A live job still needs it.',
  CLAIM_LOST: 'The fire, or this try of it, has already ended.',
  QUOTA_EXCEEDED: 'The agent or tenant has as many live jobs as it may, or the tenant may not fire so often.',
})

export const UserError = builder.objectRef<UserErrorShape>('UserError').implement({
  description: 'An expected refusal.',
  fields: (t) => ({
    code: t.expose('code', { type: UserErrorCode }),
    message: t.exposeString('message', { description: 'The cause, in a sentence for a person.' }),
    currentJob: t.field({
      type: CronJob,
      nullable: true,
      description: 'For DRIFT: the newest job of the lineage, as it stands now.',
      resolve: ({ lineageId }, _, { find }) => (lineageId ? find.currentJob(lineageId) : null),
    }),
    field: t.exposeStringList('field', {
      nullable: true,
      description: 'The path to the input at fault, from the argument on.',
    }),
  }),
})

/** The result of a mutation. A refusal sets only `userErrors`, so all else is optional. `errors` is that list's `items`. */
export function payloadOf<Shape extends object>(name: string, description: string, errors: Cost['items'] = FEW) {
  const ref = builder.objectRef<Partial<Shape> & { userErrors?: UserErrorShape[] }>(name)
  builder.objectType(ref as unknown as ReturnType<typeof builder.objectRef<{ userErrors?: UserErrorShape[] }>>, {
    description,
    fields: (t) => ({
      userErrors: t.field({
        type: [UserError],
        items: errors,
        description: 'Empty on success.',
        resolve: ({ userErrors }) => userErrors ?? [],
      }),
    }),
  })
  return ref
}

/** A well-formed id that matches nothing is simply not found; a malformed one is a mistake worth naming. */
export function checkedId<T extends string | null | undefined>(id: T, type: IdType, ...field: string[]): T {
  if (id == null || typeOfId(id) === type) return id
  const path = field.length > 0 ? field : ['id']
  refuse('INVALID_INPUT', `${path.at(-1)} is not the id of a ${type}, which starts with ${idPrefixes[type]}_.`, path)
}

export const idempotencyKey = {
  description: 'For 24 hours, the same key with the same input gives the same outcome again and does nothing more.',
}

export const dryRun = { description: 'Checks everything and writes nothing.' }
