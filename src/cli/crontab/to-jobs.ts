import { createHash } from 'node:crypto'
import { basename } from 'node:path'
import type { CronJobInput } from '../generated/graphql.ts'
import type { Entry } from './parse.ts'

/** Steps that prepare or guard the real work. */
export const PRELUDES = /^(cd|test|\[\[?|\.|source|export|sleep|umask|set|command|if|fi|done|for|while)$/
/** Programs that run another one. */
export const WRAPPERS =
  /^(then|do|env|exec|sudo|nice|ionice|nohup|time|timeout|flock|chronic|run-one|(ba|da|z)?sh|(php|python|perl|ruby|node)[\d.]*)$/

export type KeyedEntry = Entry & { key: string }

export const isImportKey = (key: string) => /^crontab-[0-9a-f]{16}$/.test(key)

export const keyFrom = (text: string) => `crontab-${createHash('sha256').update(text).digest('hex').slice(0, 16)}`

/**
 * A key for each entry, which stays when lines move or variables change, and by which an edited job is found.
 * Cron runs a repeated line twice, so each repeat has a key of its own.
 */
export function withKeys(entries: Entry[], agent: string): KeyedEntry[] {
  const repeats = new Map<string, number>()
  return entries.map((entry) => {
    const identity = JSON.stringify([agent, entry.expression.toLowerCase(), entry.timezone, entry.command, entry.stdin])
    const repeat = (repeats.get(identity) ?? 0) + 1
    repeats.set(identity, repeat)
    return { ...entry, key: keyFrom(`${identity}${repeat}`) }
  })
}

/** The program that a command runs. Anyone may read a name, so it has none of the arguments, which may be secret. */
export function programName(command: string): string {
  const steps = command.replace(/"[^"]*"|'[^']*'/g, (quoted) => quoted.slice(1, -1).replace(/[\s;&|]/g, '\0'))
  for (const step of steps.split(/&&|\|\||[;|]/)) {
    const words = step.split(/[\s(){}]+/).filter((word) => word && !/^([-\d<>!]|\w+=)|\.lock(file)?$/.test(word))
    const names = words.map((word) => basename(word.split('\0')[0] ?? ''))
    const program = names.find((name) => !WRAPPERS.test(name))
    if (program && !PRELUDES.test(program) && /^[\p{L}\p{N}_.+-]{1,60}$/u.test(program)) return program
  }
  return 'command'
}

/** Hands out `name`, then `name-2`, `name-3` and so on. */
export function uniqueNames(taken: Iterable<string>): (name: string) => string {
  const used = new Set(taken)
  const lastSuffix = new Map<string, number>()
  return (name) => {
    let suffix = lastSuffix.get(name) ?? 1
    let candidate = name
    while (used.has(candidate)) candidate = `${name}-${++suffix}`
    lastSuffix.set(name, suffix)
    used.add(candidate)
    return candidate
  }
}

export const variablesOf = ({ env }: Entry) => Object.entries(env).map(([name, value]) => ({ name, value }))

export function scheduleAndTarget(entry: Entry, agentId: string, zone: string) {
  return {
    schedule: { cron: { expression: entry.expression, timezone: entry.timezone ?? zone } },
    target: { command: { agentId, command: entry.command, stdin: entry.stdin, env: variablesOf(entry) } },
  } satisfies Partial<CronJobInput>
}

/** What will not be as it was under cron. */
export function differences(entries: Entry[], { zone, isZoneGiven }: { zone: string; isZoneGiven: boolean }): string[] {
  const anySets = (name: string) => entries.some(({ env }) => env[name])
  const mailed = entries.some(({ env }) => env.MAILTO !== '')
  const sentences = [
    mailed &&
      `No mail is sent${anySets('MAILTO') ? ' to MAILTO' : ''}. Output is kept, and a failure makes a notification.`,
    'A run is skipped if the last is still going (else: edit JOB --overlap allow).',
    "Debian's cron also gives each line the locale (LANG) and /etc/environment. Set what a command needs above its line.",
    entries.some(({ timezone }) => timezone === null) &&
      `Lines without CRON_TZ take ${isZoneGiven ? zone : `this machine's zone, ${zone} (else: --tz)`}.`,
    anySets('TZ') && 'TZ reaches the commands, but does not move the schedule. CRON_TZ does.',
    anySets('RANDOM_DELAY') && 'RANDOM_DELAY has no effect (instead: edit JOB --jitter 5m).',
  ]
  return entries.length > 0 ? sentences.filter((sentence) => sentence !== false) : []
}
