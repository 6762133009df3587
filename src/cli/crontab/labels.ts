import { basename } from 'node:path'
import { DEFAULT_RUNNER } from '../agents.ts'

const word = (text: string) => text.replace(/[^\p{L}\p{N}_.-]+/gu, '-').slice(0, 40)

/** The label of a crontab, whichever runner gets it. */
export function sourceLabel(file: string, user: string | undefined): string {
  const source = file === '-' ? [] : [basename(file).replace(/\.(crontab|cron|txt)$/, '')]
  const parts = [...source, ...(user ? [user] : [])].filter((part) => part !== 'crontab')
  return ['crontab', ...parts.map(word)].join(':')
}

/** Within the 100 characters of a label. */
export function runnerLabel(source: string, agent: string): string {
  return agent === DEFAULT_RUNNER ? source : `${source.slice(0, 59)}@${word(agent)}`
}
