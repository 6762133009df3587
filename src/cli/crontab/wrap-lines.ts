import { type Entry, takeWords } from './parse.ts'

/** Debian's `crontab` refuses a whole file for one longer command. */
export const MAX_COMMAND_BYTES = 990

const quoted = (text: string) => `'${text.replaceAll("'", `'"'"'`)}'`

const word = (text: string) => (/^[\w@+=:,./-]+$/.test(text) ? text : quoted(text).replaceAll('%', '\\%'))

export const isWrapped = ({ command }: Entry): boolean => / wrap '?https?:\S+\/ping\/\S+ -- /.test(command)

/**
 * The line with `wrapper` before its command, or null if that makes it too long. The command stays as it was written, in
 * quotes, so that cron reads its backslashes and its `%` as before.
 */
export function wrapLine(raw: string, { expression, user, env }: Entry, wrapper: string[]): string | null {
  const [, rest] = takeWords(raw.trimStart(), expression.split(' ').length + (user ? 1 : 0))
  const text = rest.replace(/^(-[nq][ \t]+)+/, '')
  const end = [...text.matchAll(/\\.|%/gs)].find(([match]) => match === '%')?.index ?? text.length
  const words = [...wrapper, env.SHELL || '/bin/sh', '-c'].map(word)
  const command = `${words.join(' ')} ${quoted(text.slice(0, end))}${text.slice(end)}`
  return Buffer.byteLength(command) > MAX_COMMAND_BYTES ? null : raw.slice(0, -text.length) + command
}
