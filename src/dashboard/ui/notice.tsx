import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Problem } from '../api/action.ts'
import type { Tone } from './badge.tsx'

const ICONS: Partial<Record<Tone, LucideIcon>> = { success: CircleCheck, warning: TriangleAlert, danger: CircleAlert }

type NoticeProps = {
  tone: Tone
  title: string
  icon?: LucideIcon
  role?: 'alert' | 'note'
  action?: ReactNode
  children?: ReactNode
}

/** The server's hints put a command between backticks. */
const withCommands = (text: string) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))

export function Notice({ tone, title, icon: Icon = ICONS[tone] ?? Info, role, action, children }: NoticeProps) {
  return (
    <div className="notice" data-tone={tone} role={role}>
      <Icon />
      <div>
        <strong>{title}</strong>
        {children && <div>{typeof children === 'string' ? withCommands(children) : children}</div>}
      </div>
      {action}
    </div>
  )
}

export function Problems({ problems }: { problems: Problem[] }) {
  return [...new Set(problems.map(({ message }) => message))].map((message) => (
    <Notice key={message} tone="danger" role="alert" title={message} />
  ))
}
