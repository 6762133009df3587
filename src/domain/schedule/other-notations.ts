// What people paste from other schedulers, and what to write for it here.
import { withShortNames } from './field.ts'

const UNIT_SECONDS: Record<string, number> = { S: 1, M: 60, H: 3600, D: 86_400 }

const SYSTEMD_WORDS: Record<string, string> = {
  MINUTELY: '* * * * *',
  HOURLY: '0 * * * *',
  DAILY: '0 0 * * *',
  WEEKLY: '0 0 * * MON',
  MONTHLY: '0 0 1 * *',
  QUARTERLY: '0 0 1 */3 *',
  SEMIANNUALLY: '0 0 1 */6 *',
  YEARLY: '0 0 1 1 *',
  ANNUALLY: '0 0 1 1 *',
}
const SYSTEMD_EVENT =
  /^(?:([A-Z]{3}[A-Z,.-]*) ?)?(?:(?:\*-)?([\d*,./]+)-([\d*,./]+) ?)?(?:([\d*,./]+):([\d*,./]+)(?::([\d*,./]+))?)?$/

export const looksLikeRule = (text: string): boolean => /FREQ\s*=|DTSTART|RRULE/i.test(text)

/** If the text is in a notation that is neither cron nor a rule, a sentence that says what to write instead. */
export function otherNotation(typed: string): string | null {
  const text = typed.trim().replace(/\s+/g, ' ').toUpperCase()
  if (/^(RATE ?\(|@EVERY\b)/.test(text)) return `This is an interval, not a cron expression; ${asInterval(text)}`
  if (/^AT ?\(/.test(text)) return 'This is a single time, not a cron expression; use a once schedule with runAt'
  const event = text.replace(/^ONCALENDAR ?= ?/, '')
  const isSystemd =
    event !== text || Object.hasOwn(SYSTEMD_WORDS, event) || /^\S* ?\S* ?[\d*]:[\d*]|\*-\*|\*-\d\d-/.test(event)
  if (!isSystemd || event.split(' ').length > 4) return null
  const expression = SYSTEMD_WORDS[event] ?? systemdAsCron(event)
  const advice = expression
    ? `the cron expression "${expression}"`
    : 'a cron expression, such as "0 9 * * MON-FRI" for "Mon..Fri 09:00", and give a zone as timezone'
  return `This is systemd's OnCalendar notation; write ${advice}`
}

function asInterval(text: string): string {
  const amounts = [...text.matchAll(/([\d.]+) ?(MS|[A-Z])/g)]
  const seconds = amounts.reduce((sum, [, count, unit = '']) => sum + Number(count) * Number(UNIT_SECONDS[unit]), 0)
  const isWhole = Number.isInteger(seconds) && seconds > 0
  return `use an interval schedule with everySeconds${isWhole ? `: ${seconds} (--every ${seconds}s on the command line)` : ''}`
}

function systemdAsCron(event: string): string | null {
  const match = event && SYSTEMD_EVENT.exec(event)
  if (!match) return null
  const [weekdays = '*', month = '*', date = '*', hour = '0', minute = '0', second = '0'] = match.slice(1).map(
    (part) =>
      part &&
      withShortNames(part)
        .replaceAll('..', '-')
        .replace(/\b0(?=\d)/g, ''),
  )
  // systemd wants both day fields to match, and cron either.
  if (weekdays !== '*' && date !== '*') return null
  return [...(second === '0' ? [] : [second]), minute, hour, date, month, weekdays].join(' ')
}
