import { Bot, type LucideIcon, MessageSquare, SquareFunction, SquareTerminal, Webhook, Workflow } from 'lucide-react'
import type { TargetKind } from '../generated/graphql.ts'

export const TARGET_KINDS: Record<TargetKind, { label: string; icon: LucideIcon; purpose: string }> = {
  WEBHOOK: { label: 'Webhook', icon: Webhook, purpose: 'Sends a signed HTTP request.' },
  COMMAND: { label: 'Command', icon: SquareTerminal, purpose: 'Runs a shell command on a runner.' },
  AGENT: { label: 'Agent', icon: Bot, purpose: 'Gives a prompt to an agent, which reports back.' },
  MESSAGE: { label: 'Message', icon: MessageSquare, purpose: 'Posts a message to a conversation.' },
  ACTION: { label: 'Action', icon: SquareFunction, purpose: 'Calls a function that is registered on the server.' },
  WORKFLOW: { label: 'Workflow', icon: Workflow, purpose: 'Starts a run of a saved list of steps.' },
}

export const KIND_OF_TARGET = {
  WebhookTarget: 'WEBHOOK',
  CommandTarget: 'COMMAND',
  AgentTarget: 'AGENT',
  MessageTarget: 'MESSAGE',
  ActionTarget: 'ACTION',
  WorkflowTarget: 'WORKFLOW',
} as const
