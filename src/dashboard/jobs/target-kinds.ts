import {
  Bot,
  HeartPulse,
  type LucideIcon,
  MessageSquare,
  Send,
  SquareFunction,
  SquareTerminal,
  Webhook,
  Workflow,
} from 'lucide-react'
import { spec, targetKindOf } from '../../client/definition.ts'
import { inOrder } from '../../client/in-order.ts'
import type { TargetKind } from '../generated/graphql.ts'

/** In the order in which the kinds are offered. One that is not here comes last, with a plain icon. */
const ICONS: Record<string, LucideIcon> = {
  webhook: Webhook,
  command: SquareTerminal,
  agent: Bot,
  message: MessageSquare,
  action: SquareFunction,
  workflow: Workflow,
  ping: HeartPulse,
}

export const TARGET_KINDS = Object.fromEntries(
  inOrder(spec.targets, Object.keys(ICONS)).map(({ kind, name, label, purpose }) => [
    kind,
    { label, purpose, icon: ICONS[name] ?? Send },
  ]),
) as Record<TargetKind, { label: string; icon: LucideIcon; purpose: string }>

export const lookOf = (target: { __typename: string }) => TARGET_KINDS[targetKindOf(target).kind]
