import type { ReactNode } from 'react'
import type { Tone } from './badge.tsx'

type StatProps = { label: string; value: ReactNode; note?: ReactNode; tone?: Tone }

/** One figure in a `dl.stats`. */
export function Stat({ label, value, note, tone }: StatProps) {
  return (
    <div className="stat">
      <dt>{label}</dt>
      <dd className="stat-value" data-tone={tone}>
        {value ?? '–'}
      </dd>
      <dd className="stat-note">{note}</dd>
    </div>
  )
}
