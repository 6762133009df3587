import type { Channel, ChannelFormat, NotificationKind } from '../model.ts'
import { refuse } from '../refusal.ts'

export const PAGERDUTY_URL = 'https://events.pagerduty.com/v2/enqueue'

export const isMailUrl = (url: string): boolean => /^mailto:/i.test(url)

export const recipientsOf = (url: string): string[] =>
  isMailUrl(url)
    ? url
        .slice('mailto:'.length)
        .split(/[,;]/)
        .flatMap((address) => address.trim() || [])
    : []

/** An entry is an address, a domain or `*`. */
export const isMailAllowed = (address: string, allowed: string[]): boolean =>
  allowed.some((entry) =>
    ['*', address.toLowerCase(), address.toLowerCase().split('@')[1]].includes(entry.toLowerCase()),
  )

/** For every kind but SKIP, which people get only on request. `store/alert/routing.ts` says the same in SQL. */
export const wantsKind = ({ kinds }: Channel, kind: NotificationKind): boolean =>
  kinds.length === 0 || kinds.includes(kind)

/** Refuses kinds that the format could never be sent. */
export function checkKinds(format: ChannelFormat, kinds: NotificationKind[]): void {
  if (format === 'PAGERDUTY' && (kinds.includes('SKIP') || kinds.includes('AUTO_PAUSE'))) {
    refuse('INVALID_INPUT', 'PagerDuty is sent only incidents, so kinds cannot have SKIP or AUTO_PAUSE.', ['kinds'])
  }
  if (format !== 'JSON' && kinds.includes('RECOVERY') && !kinds.includes('LOSS') && !kinds.includes('OVERRUN')) {
    refuse('INVALID_INPUT', 'RECOVERY ends what LOSS or OVERRUN began, so kinds needs one of those too.', ['kinds'])
  }
}
