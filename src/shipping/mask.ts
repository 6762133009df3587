import type { Variable } from '../spec/field.ts'

const MASK = '***'
/** A shorter value, such as 1 or true, turns up everywhere. Masking it would spoil the log, and give the value away. */
const SHORTEST = 8
const SHORTEST_CREDENTIAL = 4
/** Only a secret that repeats itself without end can hold back more. */
const MOST_HELD = 128 * 1024

const CREDENTIAL = /PASS|PWD|SECRET|TOKEN|KEY|AUTH|CREDENTIAL|COOKIE/i
/** These say where and how a program runs, and stand in its every message. */
const PUBLIC = /^(PATH|HOME|SHELL|USER|LOGNAME|TMPDIR|TZ|LANG|LANGUAGE|LC_[A-Z]+|MAILTO|Accept|Content-Type)$/i

const isCredential = ({ name }: Variable): boolean => CREDENTIAL.test(name)

/** The token of a header or the password of a URL, whatever the variable is called. */
function innerSecretsOf({ value }: Variable): string[] {
  const inner = /^(?:Bearer|Basic|Token) +(\S{4,})$|^[\w+.-]+:\/\/[^:/@]*:([^@/]{4,})@/i.exec(value)
  return inner?.slice(1).filter(Boolean) ?? []
}

/** Each line of a value, less any references, and a secret inside it by itself. */
export function secretsOf(variables: Variable[]): string[] {
  const secrets = variables.flatMap((variable) => {
    if (PUBLIC.test(variable.name)) return []
    const shortest = isCredential(variable) ? SHORTEST_CREDENTIAL : SHORTEST
    const pieces = variable.value.split(/[\r\n]|\{\{[^{}]*\}\}/).map((piece) => piece.trim())
    return [...pieces.filter(({ length }) => length >= shortest), ...innerSecretsOf(variable)]
  })
  return [...new Set(secrets)]
}

/** Those of the secrets that are sure to be credentials, by their names or their form. */
export const credentialsOf = (variables: Variable[]): string[] => [
  ...new Set([...secretsOf(variables.filter(isCredential)), ...variables.flatMap(innerSecretsOf)]),
]

type Range = [start: number, end: number]

/** In order, with those that overlap joined. */
function rangesOf(text: string, secrets: string[]): Range[] {
  const found: Range[] = []
  for (const secret of secrets) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) found.push([at, at + secret.length])
  }
  const ranges: Range[] = []
  for (const range of found.sort(([a], [b]) => a - b)) {
    const last = ranges.at(-1)
    if (last && range[0] < last[1]) last[1] = Math.max(last[1], range[1])
    else ranges.push(range)
  }
  return ranges
}

/** Where the text begins to spell a secret that it does not finish, or else its length. */
export function unfinishedFrom(text: string, secrets: string[]): number {
  const lastLine = text.lastIndexOf('\n') + 1
  let from = text.length
  for (const secret of secrets) {
    const next = (after: number) => text.indexOf(secret.charAt(0), after)
    for (let at = next(Math.max(lastLine, text.length - secret.length + 1)); at >= 0 && at < from; at = next(at + 1)) {
      if (secret.startsWith(text.slice(at))) from = at
    }
  }
  return from
}

function replaced(text: string, ranges: Range[]): string {
  const before = ranges.map(([start], index) => text.slice(ranges[index - 1]?.[1] ?? 0, start))
  return [...before, text.slice(ranges.at(-1)?.[1] ?? 0)].join(MASK)
}

/** For a text to which nothing will be added. A secret that it cuts short is masked too, once enough of it shows. */
export function maskWhole(text: string, secrets: string[]): string {
  const cutShort = text.slice(unfinishedFrom(text, secrets))
  return replaced(text, rangesOf(text, cutShort.length >= SHORTEST ? [...secrets, cutShort] : secrets))
}

/** For a text that goes on. What is `held` may become a secret, and goes in front of the next text. */
export function maskSoFar(text: string, secrets: string[]): { shown: string; held: string } {
  const ranges = rangesOf(text, secrets)
  const unfinished = unfinishedFrom(text, secrets)
  const cut = ranges.find(([start, end]) => start < unfinished && unfinished < end)?.[0] ?? unfinished
  if (text.length - cut > MOST_HELD) return { shown: replaced(text, ranges), held: '' }
  const shown = ranges.filter(([start]) => start < cut)
  return { shown: replaced(text.slice(0, cut), shown), held: text.slice(cut) }
}
