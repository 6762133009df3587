import { useSyncExternalStore } from 'react'
import { createStore } from '../api/store.ts'
import { fullTime, relative } from './format.ts'

const seconds = createStore(0)
setInterval(() => seconds.set(seconds.get() + 1), 1000)

/** Something derived from the time. One timer serves the page, and only what has changed is rendered. */
export function useClock<Value extends string | number>(derive: (now: number) => Value) {
  return useSyncExternalStore(seconds.subscribe, () => derive(Date.now()))
}

export function RelativeTime({ at, units }: { at: string; units?: number }) {
  const text = useClock((now) => relative(at, now, units))
  return <Time at={at} format={() => text} />
}

/** For something awaited, of which "2s ago" would say that it has happened. */
export function Countdown({ to }: { to: string }) {
  const text = useClock((now) => (Date.parse(to) > now ? relative(to, now) : 'due'))
  return <Time at={to} format={() => text} />
}

export function Time({ at, format }: { at: string; format: (at: string) => string }) {
  return (
    <time dateTime={at} title={fullTime(at)}>
      {format(at)}
    </time>
  )
}
