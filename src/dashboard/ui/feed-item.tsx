import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Tone } from './badge.tsx'

type FeedItemProps = { icon: LucideIcon; tone?: Tone; aside?: ReactNode; children: ReactNode }

/** One entry in a `ul.feed`. */
export function FeedItem({ icon: Icon, tone = 'neutral', aside, children }: FeedItemProps) {
  return (
    <li>
      <span className="feed-icon" data-tone={tone}>
        <Icon />
      </span>
      <div className="feed-body">{children}</div>
      {aside && <div className="feed-aside">{aside}</div>}
    </li>
  )
}
