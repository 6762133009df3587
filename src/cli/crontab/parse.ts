import { checkCrontabLine } from '../../domain/schedule/index.ts'
import { remarksOn } from './remarks.ts'

export interface Entry {
  line: number
  expression: string
  /** From `CRON_TZ`. Without one, cron uses the machine's zone. */
  timezone: string | null
  user: string | null
  command: string
  stdin: string | null
  /** The variables set above this line. */
  env: Record<string, string>
}

export interface Rejection {
  line: number
  cause: string
  hint?: string
}

export interface Remark {
  line: number
  text: string
}

export interface Crontab {
  entries: Entry[]
  rejected: Rejection[]
  remarks: Remark[]
}

type Reading = { entry: Omit<Entry, 'line'>; remarks: string[] }
type Problem = Omit<Rejection, 'line'>

const ASSIGNMENT = /^(?:"([^"=]+)"|'([^'=]+)'|([^\s="']+))[ \t]*=[ \t]*(.*)$/s
const QUOTED = /^(?:"([^"]*)"|'([^']*)')$/
const USER = /^[\p{L}\p{N}_][\p{L}\p{N}_.@\\-]*\$?$/u
const NAMED_VALUE = /^(sun|mon|tue|wed|thu|fri|sat|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}(?![\w.])/i
const NUMERIC_FIELD = /^[\d*?~][\d*?~,/#L-]*$/i
const NUMBERS = ['no', 'one', 'two', 'three', 'four']

/** Reads a crontab as Vixie cron does. A `system` one has a user after each schedule. */
export function parseCrontab(text: string, { system = false, isMonitored = false } = {}): Crontab {
  const crontab: Crontab = { entries: [], rejected: [], remarks: [] }
  let env: Entry['env'] = {}
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = index + 1
    const content = raw.trimStart()
    if (content === '' || content.startsWith('#')) continue
    const parsed = strayControl(content) ?? parseAssignment(content) ?? parseEntry(content, env, system, isMonitored)
    if ('cause' in parsed) crontab.rejected.push({ line, ...parsed })
    else if ('name' in parsed) env = { ...env, [parsed.name]: parsed.value }
    else {
      crontab.entries.push({ line, ...parsed.entry })
      crontab.remarks.push(...parsed.remarks.map((text) => ({ line, text })))
    }
  }
  return crontab
}

function strayControl(content: string): Problem | undefined {
  if (content.includes('\0')) return { cause: 'the line holds a NUL character', hint: 'Save the file as UTF-8 text.' }
  // Further on, an escape may be what a command means to print.
  if (content.startsWith('\x1b')) return { cause: "the line starts with a terminal's colour code" }
  return undefined
}

function parseAssignment(content: string): { name: string; value: string } | Problem | undefined {
  const match = ASSIGNMENT.exec(content)
  if (!match) return undefined
  const name = match[1] ?? match[2] ?? match[3] ?? ''
  const value = (match[4] ?? '').trimEnd()
  if (!/^["']/.test(value)) return { name, value }
  const quoted = QUOTED.exec(value)
  if (quoted) return { name, value: quoted[1] ?? quoted[2] ?? '' }
  return {
    cause: `the quotes in the value of ${name} do not enclose all of it`,
    hint: 'The lines below go without this value. Cron allows no comment after one.',
  }
}

function parseEntry(content: string, env: Entry['env'], system: boolean, isMonitored: boolean): Reading | Problem {
  // A leading dash only keeps a line out of cron's log.
  const [fields, afterSchedule] = takeWords(content.replace(/^-/, ''), content.match(/^-?@/) ? 1 : 5)
  const expression = fields.join(' ')
  const timezone = env.CRON_TZ?.trim() || null
  const problem = scheduleProblem(fields, timezone)
  if (problem) return problem

  const [[user = null], rest] = takeWords(afterSchedule, system ? 1 : 0)
  // -n and -q only steer cron's own mail and log.
  const bare = rest.replace(/^(-[nq][ \t]+)+/, '')
  const { command, stdin } = splitAtPercent(bare)
  const [[firstWord = '']] = takeWords(afterSchedule, 1)
  if (NUMERIC_FIELD.test(firstWord) && firstWord !== afterSchedule.trimEnd()) {
    return { cause: 'too many schedule fields', hint: 'A crontab has five, without seconds or a year.' }
  }
  if (system && !(user && USER.test(user) && command)) return { cause: 'user or command is missing' }
  if (!command) return { cause: 'the command is missing' }
  const entry = { expression, timezone, user, command, stdin, env }
  return {
    entry,
    remarks: remarksOn(entry, { hasDash: content.startsWith('-'), hasOption: bare !== rest, isMonitored }),
  }
}

function scheduleProblem(fields: string[], timezone: string | null): Problem | undefined {
  const [first = ''] = fields
  if (first.toLowerCase() === '@reboot') {
    return { cause: '@reboot is not supported', hint: 'Leave this line in the crontab, or make it a service.' }
  }
  if (first === 'export') return { cause: 'cron does not know "export"', hint: 'Write NAME=value.' }
  const isMacro = first.startsWith('@')
  const fault = isMacro || fields.length === 5 ? checkCrontabLine(fields.join(' '), timezone ?? 'UTC') : undefined
  if (fault === null) return undefined
  if (fault?.field === 'timezone') return { cause: `CRON_TZ: ${fault.message}` }

  const end = [...fields, ''].findIndex((field) => !/^([\d*?~]|[HL]\b)/.test(field) && !NAMED_VALUE.test(field))
  const hasBlankInList = fields.some((field) => field.endsWith(','))
  if (fault && (isMacro || end === 5 || hasBlankInList)) return { cause: fault.message }
  if (end === 0) return { cause: 'neither a schedule nor NAME=value', hint: 'Cron has no continuation lines.' }
  return {
    cause: `only ${NUMBERS[end]} schedule field${end === 1 ? '' : 's'}`,
    hint: fault?.message ?? 'Five are needed: minute, hour, day of month, month and day of week.',
  }
}

export function takeWords(text: string, count: number): [words: string[], rest: string] {
  const words: string[] = []
  let rest = text
  while (words.length < count && rest !== '') {
    const [taken = '', word = ''] = /^(\S*)\s*/.exec(rest) ?? []
    words.push(word)
    rest = rest.slice(taken.length)
  }
  return [words, rest]
}

/** The first `%` that no backslash escapes ends the command. The rest is its input, where `%` is a line break. */
function splitAtPercent(text: string): Pick<Entry, 'command' | 'stdin'> {
  const end = [...text.matchAll(/\\.|%/gs)].find(([match]) => match === '%')?.index ?? text.length
  const untrimmed = text.slice(0, end).replace(/\\./gs, (pair) => (pair === '\\%' ? '%' : pair))
  const trimmed = untrimmed.trimEnd()
  // In the input, unlike in the command, a backslash does not escape another.
  const input = text
    .slice(end + 1)
    .trimEnd()
    .replace(/\\?%/g, (match) => (match === '%' ? '\n' : '%'))
  return {
    command: trimmed.endsWith('\\') ? untrimmed : trimmed,
    stdin: input === '' ? null : input.replace(/(?<!\n)$/, '\n'),
  }
}
