import { type ReactNode, useId, useLayoutEffect, useRef } from 'react'
import type { Problem } from '../api/action.ts'
import { Problems } from './notice.tsx'

type DialogProps = { title: string; onClose: () => void; children: ReactNode }

/** Modal for as long as it is rendered. The browser traps the focus, and gives it back afterwards. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const id = useId()
  const ref = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    return () => dialog?.close()
  }, [])

  return (
    <dialog ref={ref} aria-labelledby={id} onCancel={onClose}>
      <div className="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
    </dialog>
  )
}

type ButtonsProps = { confirm: string; danger?: boolean; busy: boolean; onConfirm?: () => void; onClose: () => void }

/** Without `onConfirm`, the confirming button submits the form around it. */
export function DialogButtons({ confirm, danger, busy, onConfirm, onClose }: ButtonsProps) {
  return (
    <div className="actions end">
      <button type="button" className="button" onClick={onClose}>
        Go back
      </button>
      <button
        type={onConfirm ? 'button' : 'submit'}
        className={`button ${danger ? 'danger' : 'primary'}`}
        disabled={busy}
        onClick={onConfirm}
      >
        {confirm}
      </button>
    </div>
  )
}

type ConfirmProps = DialogProps &
  Omit<ButtonsProps, 'busy'> & { action: { busy: boolean; problems: Problem[] }; fields?: ReactNode }

export function ConfirmDialog({ title, action, fields, children, ...buttons }: ConfirmProps) {
  return (
    <Dialog title={title} onClose={buttons.onClose}>
      <p>{children}</p>
      {fields}
      <Problems problems={action.problems} />
      <DialogButtons busy={action.busy} {...buttons} />
    </Dialog>
  )
}

/** Says why an action that has no form of its own was refused. */
export function RefusalDialog({ action }: { action: { problems: Problem[]; setProblems: (none: []) => void } }) {
  if (action.problems.length === 0) return null
  const close = () => action.setProblems([])
  return (
    <Dialog title="That did not go through" onClose={close}>
      <Problems problems={action.problems} />
      <CloseButton onClose={close} />
    </Dialog>
  )
}

export function CloseButton({ onClose }: { onClose: () => void }) {
  return (
    <div className="actions end">
      <button type="button" className="button primary" onClick={onClose}>
        Close
      </button>
    </div>
  )
}
