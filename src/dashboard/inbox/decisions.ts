import { Ban, CircleStop, History, type LucideIcon, RotateCw, StepForward, Zap } from 'lucide-react'
import type { ConfirmationAction } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'

export const GATED_ACTIONS: Record<ConfirmationAction, { label: string; icon: LucideIcon; ends: boolean }> = {
  RUN_NOW: { label: 'Run now', icon: Zap, ends: false },
  RETRY_FIRE: { label: 'Retry fire', icon: RotateCw, ends: false },
  RESUME_WORKFLOW_RUN: { label: 'Resume run', icon: StepForward, ends: false },
  BACKFILL: { label: 'Backfill', icon: History, ends: false },
  CANCEL: { label: 'Cancel job', icon: Ban, ends: true },
  STOP_FIRE: { label: 'Stop fire', icon: CircleStop, ends: true },
  CANCEL_WORKFLOW_RUN: { label: 'Cancel run', icon: Ban, ends: true },
}

export const Approve = graphql(`
  mutation Approve($id: ID!) {
    payload: approveConfirmation(input: { id: $id }) {
      confirmation { id }
      cronJob { id }
      fire { id }
      userErrors { code message }
    }
  }
`)

export const Reject = graphql(`
  mutation Reject($id: ID!) {
    payload: rejectConfirmation(input: { id: $id }) {
      confirmation { id }
      userErrors { code message }
    }
  }
`)
