import { createStore, useStore } from '../api/store.ts'
import { CloseButton, Dialog } from '../ui/dialog.tsx'
import { Copyable } from '../ui/facts.tsx'

/** It lives outside the session, as rotating one's own token starts a new one. */
export const newToken = createStore<{ token: string; holder: string } | null>(null)

export function NewTokenDialog() {
  const shown = useStore(newToken)
  if (!shown) return null
  const close = () => newToken.set(null)
  return (
    <Dialog title="Copy the token now" onClose={close}>
      <p>It belongs to {shown.holder}. Only its hash is stored, so it cannot be shown again.</p>
      <Copyable text={shown.token} label="the token" />
      <CloseButton onClose={close} />
    </Dialog>
  )
}
