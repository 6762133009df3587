import { type ReactNode, useState } from 'react'
import type { Action } from '../api/action.ts'
import { ConfirmDialog } from './dialog.tsx'

type ConfirmButtonProps<Variables, Payload> = {
  label: string
  title: string
  disabled?: boolean
  action: Action<Variables, Payload>
  variables: Variables
  onDone?: (payload: Payload) => void
  children: ReactNode
}

/** Runs an action with consequences, after saying what they are. */
export function ConfirmButton<Variables, Payload>(props: ConfirmButtonProps<Variables, Payload>) {
  const { label, title, disabled, action, variables, onDone, children } = props
  const [asking, setAsking] = useState(false)

  function close() {
    setAsking(false)
    action.setProblems([])
  }

  async function confirm() {
    const payload = await action.run(variables)
    if (!payload) return
    close()
    onDone?.(payload)
  }

  return (
    <>
      <button type="button" className="button small" disabled={disabled} onClick={() => setAsking(true)}>
        {label}
      </button>
      {asking && (
        <ConfirmDialog title={title} confirm={label} danger action={action} onConfirm={confirm} onClose={close}>
          {children}
        </ConfirmDialog>
      )}
    </>
  )
}
