import { useState } from 'react'
import { useAction } from '../api/action.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { Dialog, DialogButtons } from '../ui/dialog.tsx'
import { TextField, TimeField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { Problems } from '../ui/notice.tsx'
import { inADay, instantIn } from '../ui/zone.ts'

const Mute = graphql(`
  mutation Mute($input: MuteInput!) {
    payload: mute(input: $input) { mute { id } userErrors { field message } }
  }
`)

type Subject = { job?: { id: string; name: string } }

/** Without a job, it asks for a label. */
export function MuteButton({ job }: Subject) {
  const [isOpen, setOpen] = useState(false)
  if (!useViewer().mayApprove) return null
  return (
    <>
      <button type="button" className="button small" onClick={() => setOpen(true)}>
        {job ? 'Mute…' : 'Mute a label…'}
      </button>
      {isOpen && <MuteDialog job={job} onClose={() => setOpen(false)} />}
    </>
  )
}

function MuteDialog({ job, onClose }: Subject & { onClose: () => void }) {
  const mute = useAction(Mute)
  const form = useForm(() => ({ label: '', until: inADay(), reason: '' }), mute.problems)

  async function submit() {
    const { label, until, reason } = form.values
    const time = instantIn(until)
    if (time === undefined) return mute.setProblems([{ field: ['until'], message: 'The clocks skip this time.' }])
    const subject = job ? { cronJobId: job.id } : { label }
    const input = { ...subject, until: new Date(time).toISOString(), reason: reason.trim() || null }
    if (await mute.run({ input })) onClose()
  }

  return (
    <Dialog title={job ? `Mute ${job.name}` : 'Mute a label'} onClose={onClose}>
      <form className="stack" {...form.props(submit)}>
        <p>Slack, mail and PagerDuty hear nothing new until then, and after that of what is still failing.</p>
        {!job && <TextField label="Label" required {...form.bind('label')} />}
        <TimeField label="Until" required {...form.bind('until')} />
        <TextField label="Reason" hint="Optional, for your colleagues." {...form.bind('reason')} />
        <Problems problems={form.otherProblems} />
        <DialogButtons confirm="Mute until then" busy={mute.busy} onClose={onClose} />
      </form>
    </Dialog>
  )
}
