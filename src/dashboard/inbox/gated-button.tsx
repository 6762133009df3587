import { useState } from 'react'
import type { TypedDocumentNode } from 'urql'
import { useLocation } from 'wouter'
import { type Problem, useAction, useIdempotencyKey } from '../api/action.ts'
import type { ConfirmationAction } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { ConfirmDialog } from '../ui/dialog.tsx'
import { TextField } from '../ui/fields.tsx'
import { Approve, GATED_ACTIONS, Reject } from './decisions.ts'

const PayloadFragment = graphql(`
  fragment GatedButton_payload on ConfirmationPayload {
    confirmation { id }
  }
`)

type Proposal<Input> = {
  action: ConfirmationAction
  mutation: TypedDocumentNode<
    { payload: FragmentType<typeof PayloadFragment> & { userErrors: Problem[] } },
    { input: Input & { idempotencyKey: string } }
  >
  input: Input
  /** What it will do. */
  summary: string
  /** In place of the action's usual name. */
  label?: string
}

/** An action that needs a confirmation. Its dialog keeps the proposal that it opened with, whatever changes behind it. */
export function GatedButton<Input>({ offered, ...proposal }: Proposal<Input> & { offered: boolean }) {
  const { label, icon: Icon } = GATED_ACTIONS[proposal.action]
  const [opened, setOpened] = useState<Proposal<Input> | null>(null)
  return (
    <>
      <button type="button" className="button" disabled={!offered} onClick={() => setOpened(proposal)}>
        <Icon /> {proposal.label ?? label}
      </button>
      {opened && <GatedDialog {...opened} onDone={() => setOpened(null)} />}
    </>
  )
}

/** Asks the server only once the person confirms, as anyone may approve a request that is filed. */
export function GatedDialog<Input>(props: Proposal<Input> & { onDone: () => void }) {
  const { action, mutation, input, summary, onDone } = props
  const { label, ends } = GATED_ACTIONS[action]
  const { mayApprove } = useViewer()
  const [, navigate] = useLocation()
  const idempotencyKey = useIdempotencyKey()
  const request = useAction(mutation)
  const approve = useAction(Approve)
  const reject = useAction(Reject)
  const [reason, setReason] = useState('')
  const [filedId, setFiledId] = useState<string>()

  async function confirm() {
    const requested = await request.run({
      input: { ...input, ...(reason.trim() && { reason: reason.trim() }), idempotencyKey },
    })
    const id = readFragment(PayloadFragment, requested)?.confirmation?.id
    if (!id) return
    if (!mayApprove) return navigate('/inbox')
    setFiledId(id)
    const approved = await approve.run({ id })
    if (!approved) return
    onDone()
    if (!ends && approved.fire) navigate(`/fires/${approved.fire.id}`)
  }

  // A request whose approval failed would wait in everyone's inbox for a day.
  function withdraw() {
    if (filedId && !approve.busy) reject.run({ id: filedId })
    onDone()
  }

  return (
    <ConfirmDialog
      title={`${label}?`}
      confirm={mayApprove ? label : 'Ask for approval'}
      danger={ends}
      action={{ busy: request.busy || approve.busy, problems: [...request.problems, ...approve.problems] }}
      fields={
        action === 'CANCEL' && (
          <TextField
            label="Reason"
            name="reason"
            hint="Optional. The job’s changes show it."
            value={reason}
            onChange={setReason}
          />
        )
      }
      onConfirm={confirm}
      onClose={withdraw}
    >
      {summary}
    </ConfirmDialog>
  )
}
