import { type Evidence, groupBy, show } from './evidence.ts'

export const SECRET = 'the-secret-of-the-shell'
const LINES = 10

/** Notes its start, and then writes to both streams for three seconds. */
export const COMMAND = `echo "$CRONFIRE_FIRE_ID" >> starts
for line in $(seq ${LINES}); do echo "$line é $DSN" >&$((line % 2 + 1)); sleep 0.3; done`

export const LINES_OF_COMMAND = Array.from({ length: LINES }, (_, index) => `${index + 1} é ***\n`)

const linesIn = (chunks: { text: string }[]) =>
  chunks
    .map(({ text }) => text)
    .join('')
    .split(/(?<=\n)/)

/** Whatever became of its runner, a command that began has its exit code and each of its lines, once and masked. */
export function* checkCommands({ commands, fires, logChunks }: Evidence): Iterable<string> {
  const [fireOf, chunksOf] = [groupBy(fires, ({ id }) => id), groupBy(logChunks, ({ fireId }) => fireId)]
  if (commands.started.length === 0) yield 'No command was started'
  for (const id of commands.started) {
    const [fire] = fireOf(id)
    const outcomes = [fire?.resultStatus, fire?.lateStatus]
    if (!outcomes.includes('SUCCESS')) yield `The command of ${id} ran, and its fire has ${show(outcomes)}`
    // The two streams are read apart, so their lines may change places.
    const lines = linesIn(chunksOf(id))
    if (show(lines.toSorted()) !== show(LINES_OF_COMMAND.toSorted())) yield `The log of ${id} is ${show(lines)}`
  }
  const [stored, heard] = [logChunks, commands.followed].map((all) => all.map(({ fireId, text }) => [fireId, text]))
  if (show(heard) !== show(stored))
    yield `The log's subscriber got ${heard?.length} chunks, which are not the ${stored?.length} stored`
}
