import { deletePool, savePool } from '../../commands/pool/save-pool.ts'
import type * as Model from '../../domain/model.ts'
import { builder } from '../builder.ts'
import { Node, payloadOf } from './refs.ts'

const USUAL_POOLS = 100

const Pool = builder.objectRef<Model.Pool>('Pool').implement({
  description: 'Limits the fires and steps that name it in their policy, across jobs, targets and nodes.',
  interfaces: [Node],
  fields: (t) => ({
    name: t.exposeString('name'),
    maxRunning: t.exposeInt('maxRunning', { nullable: true, description: 'How many may run at once.' }),
    maxPerSecond: t.exposeFloat('maxPerSecond', { nullable: true, description: 'How many tries may start a second.' }),
    running: t.int({
      description: 'How many fires and steps hold a place.',
      resolve: async ({ id }, _, { load }) => (await load.poolLoad(id))?.running ?? 0,
    }),
    waiting: t.int({
      description: 'How many are due, and wait for a place or for a worker.',
      resolve: async ({ id }, _, { load }) => (await load.poolLoad(id))?.waiting ?? 0,
    }),
  }),
})

builder.queryFields((t) => ({
  pool: t.field({
    type: Pool,
    nullable: true,
    access: 'everyone',
    description: 'A pool by its name, in any letter case.',
    args: { name: t.arg.string({ required: true }) },
    resolve: (_, { name }, { find }) => find.poolByName(name.trim()),
  }),
  pools: t.field({
    type: [Pool],
    items: USUAL_POOLS,
    access: 'everyone',
    description: "The pools that the caller's jobs can use, by name.",
    resolve: (_, __, { find }) => find.pools(),
  }),
}))

const SavePoolInput = builder.inputType('SavePoolInput', {
  description: 'A pool needs at least one limit. One that is left out is not kept.',
  fields: (t) => ({
    name: t.string({ required: true }),
    maxRunning: t.int({ description: 'How many fires and steps may run at once.' }),
    maxPerSecond: t.float({ description: 'How many tries may start a second. 0.1 is one in ten seconds.' }),
  }),
})

const DeletePoolInput = builder.inputType('DeletePoolInput', {
  fields: (t) => ({ name: t.string({ required: true }) }),
})

const PoolPayload = payloadOf<{ pool: Model.Pool }>('PoolPayload', 'The saved pool.')
builder.objectField(PoolPayload, 'pool', (t) => t.expose('pool', { type: Pool, nullable: true }))

const DeletePoolPayload = payloadOf<{ id: string }>('DeletePoolPayload', 'What was deleted.')
builder.objectField(DeletePoolPayload, 'deletedId', (t) => t.exposeID('id', { nullable: true }))

builder.mutationFields((t) => ({
  savePool: t.field({
    type: PoolPayload,
    access: 'editors',
    description: 'Saves a pool. Under a name that exists it keeps its id, and holds at once for all that waits in it.',
    args: { input: t.arg({ type: SavePoolInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ pool: await savePool(caller, input) }),
  }),
  deletePool: t.field({
    type: DeletePoolPayload,
    access: 'editors',
    description: 'Deletes a pool that no live job and no workflow uses.',
    args: { input: t.arg({ type: DeletePoolInput, required: true }) },
    resolve: (_, { input }, { caller }) => deletePool(caller, input),
  }),
}))
