import type { ReactNode } from 'react'
import { Badge, type Look } from './badge.tsx'

/** A row's buttons, or its outcome in the very room that they took. */
export function ButtonsOrOutcome({ outcome, children }: { outcome?: Look | false | null; children: ReactNode }) {
  return (
    <div className="buttons-or-outcome">
      <div className={outcome ? 'inline spent' : 'inline'}>{children}</div>
      {outcome && <Badge look={outcome} />}
    </div>
  )
}
