import { throughOutage } from '../../client/agent/retry.ts'
import type { Client, LogChunkFragment, LogQueryVariables } from '../../client/index.ts'
import type { Context } from '../context.ts'
import { findFire, findJob, isFireId } from '../find.ts'
import { FireAtWorkDocument, LoggedFireDocument } from '../generated/graphql.ts'
import { LogPrinter } from '../output/log.ts'
import { dim, yellow } from '../output/text.ts'
import { localTime } from '../output/time.ts'

interface Options {
  follow?: boolean
  all?: boolean
  step?: string
  try?: number
}

type Selection = Pick<LogQueryVariables, 'id' | 'step' | 'attempt'>

/** A log that is followed outlasts an outage. */
type Patience = <T>(read: () => Promise<T>) => Promise<T>

export async function logs(context: Context, reference: string, { follow, all, step, try: attempt }: Options) {
  const isFire = isFireId(reference)
  const { id } = await (isFire ? findFire(context, reference) : findJob(context, reference))
  const printer = new LogPrinter(context.terminal, !isFire && Boolean(follow || all))
  const reader = new LogReader(context, { id, step, attempt }, printer)
  try {
    await (isFire || all ? reader.readOn() : reader.readNewestFire({ saysWhich: !follow }))
    if (follow) await (isFire ? reader.followFire() : reader.follow(context.io.signal))
  } finally {
    printer.flush()
  }
  if (printer.fires.size === 0 && !follow) context.terminal.note('Nothing has been logged.')
}

async function* chunksOf(client: Client, range: LogQueryVariables): AsyncGenerator<LogChunkFragment> {
  for (let after = range.after, hasMore = true; hasMore; ) {
    const page = await client.log({ ...range, after, first: 1000 })
    yield* page?.chunks ?? []
    after = page?.chunks.at(-1)?.cursor
    hasMore = page?.hasMore ?? false
  }
}

class LogReader {
  #after?: string
  /** Whether it began in the middle, so that a fire may have logged before. */
  #hasSkipped = false

  constructor(
    private readonly context: Context,
    private readonly selection: Selection,
    private readonly printer: LogPrinter,
  ) {}

  async readOn(): Promise<void> {
    for await (const chunk of chunksOf(this.context.client, { ...this.selection, after: this.#after })) {
      await this.#show(chunk)
    }
  }

  /** The fire that logged last. */
  async readNewestFire({ saysWhich }: { saysWhich: boolean }): Promise<void> {
    const { client, terminal } = this.context
    const [newest] = (await client.log({ ...this.selection, last: 1 }))?.chunks ?? []
    if (!newest) return
    this.#hasSkipped = true
    await this.#show(newest)
    const due = this.printer.fires.get(newest.fireId)
    if (saysWhich && due) terminal.note(dim(`That is the log of ${newest.fireId}, due ${localTime(due)}.`))
  }

  async follow(signal = new AbortController().signal): Promise<void> {
    const { client, terminal } = this.context
    let isConnected = true
    const onRetry = (error: Error) => {
      if (isConnected) terminal.note(yellow(`${error.message}. Trying again; nothing will be missed.`))
      isConnected = false
      this.printer.wait()
    }
    terminal.note(dim('Following the log. Ctrl-C ends it.'))
    this.printer.flushWhenQuiet()
    for await (const chunk of client.logAppended({ ...this.selection, after: this.#after }, { signal, onRetry })) {
      isConnected = true
      this.printer.wait()
      await this.#show(chunk, (read) => throughOutage(read, signal, onRetry))
      this.printer.flushWhenQuiet()
    }
  }

  /** Until the fire, or its workflow run, has ended. */
  async followFire(): Promise<void> {
    const { client, io } = this.context
    const ended = new AbortController()
    const signal = AbortSignal.any([ended.signal, ...(io.signal ? [io.signal] : [])])
    const awaitEnd = async () => {
      for await (const _ of client.subscribe(FireAtWorkDocument, { id: this.selection.id }, { signal }));
    }
    await Promise.all([this.follow(signal), awaitEnd()].map((part) => part.finally(() => ended.abort())))
    await this.readOn()
  }

  async #show(chunk: LogChunkFragment, patiently: Patience = (read) => read()): Promise<void> {
    if (!this.printer.fires.has(chunk.fireId)) await this.#meetFire(chunk, patiently)
    this.printer.print(chunk)
    this.#after = chunk.cursor
  }

  /** Every fire that is shown is shown from its first line. */
  async #meetFire({ fireId: id, cursor }: LogChunkFragment, patiently: Patience): Promise<void> {
    const { client } = this.context
    const read = async () => {
      const { fire } = await client.request(LoggedFireDocument, { id })
      const earlier: LogChunkFragment[] = []
      if (this.#hasSkipped)
        for await (const chunk of chunksOf(client, { ...this.selection, id, before: cursor })) earlier.push(chunk)
      return { fire, earlier }
    }
    const { fire, earlier } = await patiently(read)
    this.printer.fires.set(id, fire?.scheduledFor)
    for (const chunk of earlier) this.printer.print(chunk)
  }
}
