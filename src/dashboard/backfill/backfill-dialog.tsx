import { useState } from 'react'
import { type Problem, useAction, useIdempotencyKey } from '../api/action.ts'
import { graphql } from '../generated/index.ts'
import { Approve, Reject } from '../inbox/decisions.ts'
import { useViewer } from '../shell/viewer.ts'
import { CloseButton, ConfirmDialog, Dialog, DialogButtons } from '../ui/dialog.tsx'
import { Checkbox, TextField, TimeField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { localTimes } from '../ui/format.ts'
import { Problems } from '../ui/notice.tsx'
import { clockAt, DAY, instantIn } from '../ui/zone.ts'

const AskForBackfill = graphql(`
  mutation AskForBackfill($input: BackfillCronJobInput!) {
    payload: backfillCronJob(input: $input) { confirmation { id summary } userErrors { field message } }
  }
`)

type Job = { id: string; expectedVersion: number }
type Request = { id: string; summary: string }

/** Only the server knows the count, so the request is filed first, and withdrawn if the person goes back. */
export function BackfillDialog({ job, onClose }: { job: Job; onClose: () => void }) {
  const ask = useAction(AskForBackfill)
  const key = useIdempotencyKey()
  const [request, setRequest] = useState<Request | null>(null)
  const [withdrawn, setWithdrawn] = useState(0)
  const form = useForm(
    { from: clockAt(Date.now() - DAY), until: clockAt(Date.now()), concurrency: '1', rerun: false },
    ask.problems,
  )

  async function submit() {
    const { concurrency, rerun, ...times } = form.values
    const [from, until] = [times.from, times.until].map(instantIn)
    if (from === undefined || until === undefined) {
      const skipped: Problem = { field: [from === undefined ? 'from' : 'until'], message: 'The clocks skip this time.' }
      return ask.setProblems([skipped])
    }
    const span = { from: new Date(from).toISOString(), until: new Date(until).toISOString() }
    const idempotencyKey = [key, withdrawn, from, until, concurrency, rerun].join(' ')
    const asked = await ask.run({ input: { ...job, ...span, concurrency: Number(concurrency), rerun, idempotencyKey } })
    setRequest(asked?.confirmation ?? null)
  }

  function goBack() {
    setRequest(null)
    setWithdrawn(withdrawn + 1)
  }

  if (request) return <Decision request={request} onBack={goBack} onDone={onClose} />
  return (
    <Dialog title="Backfill" onClose={onClose}>
      <form className="stack" {...form.props(submit)}>
        <p>Runs the occurrences of a past span, oldest first. You see how many they are before anything runs.</p>
        <TimeField label="From" required {...form.bind('from')} />
        <TimeField label="Up to, not including" required {...form.bind('until')} />
        <TextField label="At a time" type="number" min={1} max={50} required {...form.bind('concurrency')} />
        <Checkbox label="Also those that have succeeded" {...form.bind('rerun')} />
        <Problems
          problems={[...form.otherProblems, ...ask.problems.filter(({ field }) => field?.at(-1) === 'rerun')]}
        />
        <DialogButtons confirm="Count them" busy={ask.busy} onClose={onClose} />
      </form>
    </Dialog>
  )
}

function Decision({ request, onBack, onDone }: { request: Request; onBack: () => void; onDone: () => void }) {
  const { id, summary } = request
  const { mayApprove } = useViewer()
  const approve = useAction(Approve)
  const reject = useAction(Reject)

  if (!mayApprove) {
    return (
      <Dialog title="The backfill waits for approval" onClose={onDone}>
        <p>{localTimes(summary)}</p>
        <CloseButton onClose={onDone} />
      </Dialog>
    )
  }

  function withdraw() {
    if (!approve.busy) reject.run({ id })
    onBack()
  }

  return (
    <ConfirmDialog
      title="Backfill?"
      confirm="Start the backfill"
      action={approve}
      onConfirm={async () => (await approve.run({ id })) && onDone()}
      onClose={withdraw}
    >
      {localTimes(summary)}
    </ConfirmDialog>
  )
}
