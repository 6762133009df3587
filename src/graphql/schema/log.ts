import { appendClaimedLog } from '../../commands/task/append-log.ts'
import { typeOfId } from '../../domain/ids.ts'
import { CHUNK_BYTES, type LogChunk as Chunk } from '../../domain/log/append.ts'
import { found, refuse } from '../../domain/refusal.ts'
import { builder } from '../builder.ts'
import { apiError } from '../errors.ts'
import { clamped } from '../field-options.ts'
import type { Finder, LogPage as Page } from '../finder.ts'
import { MiB } from '../limits/limits.ts'
import { Fire, payloadOf } from './refs.ts'

const DEFAULT_PAGE_SIZE = 200
const MAX_PAGE_SIZE = 1000

/** Without its `position`, by which a transport would take it for an event of the feed. */
function withCursor({ position, ...chunk }: Chunk) {
  return { ...chunk, cursor: Buffer.from(`${chunk.lineageId} ${position}`).toString('base64url') }
}

/** Clients that resume by themselves give every subscription an `eventCursor` to start from. */
const isOfFeed = (cursor?: string | null) => /^e\d+(\.\d+)?$/.test(cursor ?? '')

function positionOf(cursor: string | null | undefined, lineageId: string, field: string): number | undefined {
  if (cursor == null) return undefined
  const [, lineage, position] = /^(\w+) (\d{1,15})$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? []
  if (lineage === lineageId) return Number(position)
  throw apiError('BAD_CURSOR', `${field} is not a cursor of this job's log.`, [field])
}

interface Asked {
  id: string
  step?: string | null
  attempt?: number | null
}

async function select(find: Finder, { id, step, attempt }: Asked) {
  if (typeOfId(id) !== 'Fire' && typeOfId(id) !== 'CronJob') {
    refuse('INVALID_INPUT', 'id is not the id of a Fire or a CronJob, which start with fire_ and job_.', ['id'])
  }
  const owner = await find.logOwner(id)
  return owner && { ...owner, step: step?.trim(), attempt }
}

const LogChunk = builder.objectRef<ReturnType<typeof withCursor>>('LogChunk').implement({
  description: 'A piece of the log of one try. It may begin and end inside a line.',
  fields: (t) => ({
    cursor: t.exposeString('cursor', { description: "Serves every log of the job's lineage." }),
    at: t.expose('at', { type: 'DateTime', description: 'When it was stored.' }),
    fireId: t.exposeID('fireId'),
    fire: t.field({ type: Fire, nullable: true, resolve: ({ fireId }, _, { load }) => load.fire(fireId) }),
    step: t.exposeString('step', { nullable: true, description: "The name of the workflow's step." }),
    attempt: t.exposeInt('attempt', { description: 'The number of the try, from 1.' }),
    droppedBytes: t.exposeFloat('dropped', {
      description: 'How much of the log is not kept just before this chunk. Past 16 MiB, its head and tail are.',
    }),
    text: t.exposeString('text', { description: "With the target's secret values masked." }),
  }),
})

const LogPage = builder.objectRef<Page>('LogPage').implement({
  description: 'Chunks in the order in which they were stored.',
  fields: (t) => ({
    chunks: t.field({ type: [LogChunk], items: 'parentSize', resolve: ({ chunks }) => chunks.map(withCursor) }),
    hasMore: t.exposeBoolean('hasMore', { description: 'There are later chunks or, with `last`, earlier ones.' }),
  }),
})

const about = {
  id: { required: true, description: 'A fire, or a job for all the fires of its lineage.' },
  step: { description: 'Only the workflow step with this name.' },
  attempt: { description: 'Only this try.' },
  after: { description: "Only what came after this chunk's `cursor`. By default, from the beginning." },
} as const

builder.queryField('log', (t) =>
  t.field({
    type: LogPage,
    nullable: true,
    access: 'authors',
    description: 'What a fire or a job has logged. A page also ends at 1 MiB. It is content, so not for viewers.',
    args: {
      id: t.arg.id(about.id),
      step: t.arg.string(about.step),
      attempt: t.arg.int(about.attempt),
      first: t.arg.int({ description: 'Takes this many from the oldest end: 200 by default, 1,000 at most.' }),
      after: t.arg.string(about.after),
      last: t.arg.int({ description: 'Takes this many from the newest end, in place of `first`.' }),
      before: t.arg.string({ description: "Only what came before this chunk's `cursor`." }),
    },
    size: ({ first, last }) => clamped(first ?? last, MAX_PAGE_SIZE, DEFAULT_PAGE_SIZE),
    async resolve(_, args, { find }) {
      const { first, last } = args
      if (first != null && last != null) refuse('INVALID_INPUT', 'Give first or last, not both.', ['last'])
      const [field, limit] = last == null ? ['first', first ?? DEFAULT_PAGE_SIZE] : ['last', last]
      if (limit < 1 || limit > MAX_PAGE_SIZE) refuse('INVALID_INPUT', `${field} must be from 1 to 1,000.`, [field])
      const selection = await select(find, args)
      if (!selection) return null
      return find.log(selection, {
        after: positionOf(args.after, selection.lineageId, 'after'),
        before: positionOf(args.before, selection.lineageId, 'before'),
        end: last == null ? 'oldest' : 'newest',
        limit,
        bytes: MiB,
      })
    },
  }),
)

builder.subscriptionField('logAppended', (t) =>
  t.field({
    type: LogChunk,
    access: 'authors',
    description:
      'The chunks of `log`, and then each new one. It goes on after a fire has ended. Its cursors are not those of the feed.',
    args: {
      id: t.arg.id(about.id),
      step: t.arg.string(about.step),
      attempt: t.arg.int(about.attempt),
      after: t.arg.string(about.after),
    },
    async subscribe(_, args, { find, events, caller }) {
      const selected = async () => found(await select(find, args), 'fire or job')
      const { lineageId } = await selected()
      const cursor = events.resumeAfter(args.after)
      let after = isOfFeed(cursor) ? undefined : positionOf(cursor, lineageId, 'after')
      const watch = () => caller.db.hints.watch(`log:${lineageId}`)
      return events.tail(watch, async () => {
        // Selected each time, so that losing a grant takes effect at once. A slow subscriber holds a page, so it is small.
        const slice = { after, end: 'oldest', limit: DEFAULT_PAGE_SIZE, bytes: CHUNK_BYTES } as const
        const { chunks, hasMore } = await find.log(await selected(), slice)
        after = chunks.at(-1)?.position ?? after
        return { items: chunks.map(withCursor), hasMore }
      })
    },
    resolve: (chunk) => chunk,
  }),
)

const AppendLogInput = builder.inputType('AppendLogInput', {
  fields: (t) => ({
    claimToken: t.string({ required: true }),
    text: t.string({ required: true, description: 'Up to 500,000 characters, with its own line ends.' }),
    offset: t.float({
      description:
        'How many bytes of UTF-8 this try wrote before the text, which makes a repeat harmless. Left out, the text goes at the end.',
    }),
    end: t.boolean({ description: 'Nothing follows. Until then, a last line that may begin a secret is held back.' }),
  }),
})

const AppendLogPayload = payloadOf<{ nextOffset: number }>('AppendLogPayload', 'How far the log has come.')
builder.objectField(AppendLogPayload, 'nextOffset', (t) => t.exposeFloat('nextOffset', { nullable: true }))

builder.mutationField('appendLog', (t) =>
  t.field({
    type: AppendLogPayload,
    access: 'agents',
    description: "Adds to the log of a claimed run. Send all of it before the run's result. It is no heartbeat.",
    args: { input: t.arg({ type: AppendLogInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ nextOffset: await appendClaimedLog(caller, input) }),
  }),
)
