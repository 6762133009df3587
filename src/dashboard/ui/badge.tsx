import type { LucideIcon } from 'lucide-react'

export type Tone = 'neutral' | 'success' | 'warning' | 'danger' | 'active' | 'handoff'

/** A status always has words and a shape as well as a colour. */
export type Look = { label: string; tone: Tone; icon: LucideIcon }

export function Badge({ look: { label, tone, icon: Icon }, plain = false }: { look: Look; plain?: boolean }) {
  return (
    <span className={plain ? 'badge plain' : 'badge'} data-tone={tone}>
      <Icon /> {label}
    </span>
  )
}
