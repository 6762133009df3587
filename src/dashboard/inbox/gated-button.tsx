import { useState } from 'react'
import type { TypedDocumentNode } from 'urql'
import { useLocation } from 'wouter'
import { type Problem, useAction } from '../api/action.ts'
import type { ConfirmationAction } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { ConfirmDialog, RefusalDialog } from '../ui/dialog.tsx'
import { localTimes } from '../ui/format.ts'
import { Approve, GATED_ACTIONS, Reject } from './decisions.ts'

const PayloadFragment = graphql(`
  fragment GatedButton_payload on ConfirmationPayload {
    confirmation { id summary }
  }
`)

type Confirmation = { id: string; summary: string }

type GatedButtonProps<Input> = {
  action: ConfirmationAction
  /** Hides the button but not an open dialog, which must outlast the live changes behind it. */
  offered: boolean
  mutation: TypedDocumentNode<
    { payload: FragmentType<typeof PayloadFragment> & { userErrors: Problem[] } },
    { input: Input }
  >
  input: Input
}

/** Asks the server for a confirmation, and puts its summary before the user to approve. */
export function GatedButton<Input>({ action, offered, mutation, input }: GatedButtonProps<Input>) {
  const { label, icon: Icon } = GATED_ACTIONS[action]
  const { mayApprove } = useViewer()
  const [, navigate] = useLocation()
  const request = useAction(mutation)
  const [confirmation, setConfirmation] = useState<Confirmation | null>()

  async function ask() {
    const payload = readFragment(PayloadFragment, await request.run({ input }))
    if (mayApprove) setConfirmation(payload?.confirmation)
    else if (payload) navigate('/inbox')
  }

  return (
    <>
      {offered && (
        <button type="button" className="button" onClick={request.busy ? undefined : ask}>
          <Icon /> {label}
        </button>
      )}
      <RefusalDialog action={request} />
      {confirmation && <Decision action={action} confirmation={confirmation} onDone={() => setConfirmation(null)} />}
    </>
  )
}

type DecisionProps = { action: ConfirmationAction; confirmation: Confirmation; onDone: () => void }

function Decision({ action, confirmation: { id, summary }, onDone }: DecisionProps) {
  const { label, ends } = GATED_ACTIONS[action]
  const [, navigate] = useLocation()
  const approve = useAction(Approve)
  const reject = useAction(Reject)

  async function confirm() {
    const approved = await approve.run({ id })
    if (!approved) return
    onDone()
    if (!ends && approved.fire) navigate(`/fires/${approved.fire.id}`)
  }

  // Left open, it would wait in everyone's inbox for a day.
  function withdraw() {
    reject.run({ id })
    onDone()
  }

  return (
    <ConfirmDialog
      title={`${label}?`}
      confirm={label}
      danger={ends}
      action={approve}
      onConfirm={confirm}
      onClose={withdraw}
    >
      {localTimes(summary)}
    </ConfirmDialog>
  )
}
