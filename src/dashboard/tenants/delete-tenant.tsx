import { Trash2 } from 'lucide-react'
import { useState } from 'react'
import { useLocation } from 'wouter'
import { useAction } from '../api/action.ts'
import { chooseTenant, chosenTenant } from '../api/tenant.ts'
import { graphql } from '../generated/index.ts'
import { Dialog, DialogButtons } from '../ui/dialog.tsx'
import { TextField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { Problems } from '../ui/notice.tsx'

const Delete = graphql(`
  mutation DeleteTenant($key: String!) {
    payload: deleteTenant(input: { key: $key }) { tenant { id } userErrors { message } }
  }
`)

export function DeleteTenant({ tenantKey }: { tenantKey: string }) {
  const [asking, setAsking] = useState(false)
  return (
    <>
      <button type="button" className="button" onClick={() => setAsking(true)}>
        <Trash2 /> Delete
      </button>
      {asking && <DeleteDialog tenantKey={tenantKey} onClose={() => setAsking(false)} />}
    </>
  )
}

function DeleteDialog({ tenantKey: key, onClose }: { tenantKey: string; onClose: () => void }) {
  const [, navigate] = useLocation()
  const remove = useAction(Delete)
  const form = useForm({ typed: '' }, remove.problems)

  async function submit() {
    if (!(await remove.run({ key }))) return
    navigate('/tenants', { replace: true })
    if (chosenTenant.get().key === key) chooseTenant(null)
  }

  return (
    <Dialog title={`Delete ${key}?`} onClose={onClose}>
      <form className="stack" {...form.props(submit)}>
        <p>Its tokens stop working at once. Its jobs, fires and messages are erased, and cannot be brought back.</p>
        <TextField label="Type its key to go ahead" {...form.bind('typed')} />
        <Problems problems={form.otherProblems} />
        <DialogButtons
          confirm="Delete tenant"
          danger
          busy={remove.busy || form.values.typed.trim() !== key}
          onClose={onClose}
        />
      </form>
    </Dialog>
  )
}
