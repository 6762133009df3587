import { useRef, useState } from 'react'
import { Link } from 'wouter'
import { useAction, useIdempotencyKey } from '../api/action.ts'
import type { Bulk_PayloadFragment } from '../generated/graphql.ts'
import { graphql, readFragment } from '../generated/index.ts'
import { CloseButton, Dialog, DialogButtons } from '../ui/dialog.tsx'
import { TextField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { number, plural } from '../ui/format.ts'
import { Problems } from '../ui/notice.tsx'
import type { Chosen } from './selection.ts'

const PayloadFragment = graphql(`
  fragment Bulk_payload on ManyCronJobsPayload { passedOver { reason cronJob { id name } } }
`)

const SetManyEnabled = graphql(`
  mutation SetManyEnabled($input: SetCronJobsEnabledInput!) {
    payload: setCronJobsEnabled(input: $input) { ...Bulk_payload userErrors { message } }
  }
`)

const CancelMany = graphql(`
  mutation CancelMany($input: CancelCronJobsInput!) {
    payload: cancelCronJobs(input: $input) { ...Bulk_payload confirmations { id } userErrors { field message } }
  }
`)

const DecideMany = graphql(`
  mutation DecideMany($ids: [ID!]!, $approve: Boolean!) {
    payload: decideCancellations(input: { ids: $ids, approve: $approve }) { ...Bulk_payload userErrors { message } }
  }
`)

const ACTIONS = {
  Pause: { done: 'paused', effect: 'They will not fire until they are resumed. Fires that wait are skipped.' },
  Resume: { done: 'resumed', effect: 'They fire again from now on. What they have missed is not made up for.' },
  Cancel: { done: 'cancelled', effect: 'They will never fire again. Their history stays.' },
}

export type BulkAction = keyof typeof ACTIONS

type PassedOver = Bulk_PayloadFragment['passedOver']

/** As many as one call takes. */
const BATCH = 100
const NAMES_SHOWN = 5
const REASONS_SHOWN = 20

type BulkProps = { action: BulkAction; jobs: Chosen[]; onDone: () => void; onClose: () => void }

/** Asks once for the lot, and then works through it. After a failure, the same button goes on where it stopped. */
export function BulkDialog({ action, jobs, onDone, onClose }: BulkProps) {
  const [setEnabled, request, decide] = [useAction(SetManyEnabled), useAction(CancelMany), useAction(DecideMany)]
  const key = useIdempotencyKey()
  const form = useForm({ reason: '' }, request.problems)
  const [progress, setProgress] = useState({ handled: 0, passedOver: [] as PassedOver })
  const [busy, setBusy] = useState(false)
  const undecided = useRef<string[]>([])
  const closed = useRef(false)

  async function carryOut(ids: string[], offset: number): Promise<PassedOver | undefined> {
    if (action !== 'Cancel') {
      const payload = await setEnabled.run({ input: { ids, enabled: action === 'Resume' } })
      return readFragment(PayloadFragment, payload)?.passedOver
    }
    const filed = await request.run({ input: { ids, reason: form.values.reason, idempotencyKey: `${key} ${offset}` } })
    if (!filed) return
    undecided.current = filed.confirmations.map(({ id }) => id)
    const decided = await decide.run({ ids: undecided.current, approve: true })
    if (!decided) return
    undecided.current = []
    return readFragment(PayloadFragment, [filed, decided]).flatMap(({ passedOver }) => passedOver)
  }

  async function confirm() {
    setBusy(true)
    let { handled, passedOver } = progress
    while (handled < jobs.length && !closed.current) {
      const ids = jobs.slice(handled, handled + BATCH).map(({ id }) => id)
      const left = await carryOut(ids, handled)
      if (!left) break
      handled += ids.length
      passedOver = [...passedOver, ...left]
      setProgress({ handled, passedOver })
    }
    setBusy(false)
    if (handled === jobs.length) onDone()
  }

  function close() {
    closed.current = true
    // Requests whose approval failed would wait in everyone's inbox for a day.
    if (undecided.current.length > 0 && !busy) decide.run({ ids: undecided.current, approve: false })
    onClose()
  }

  const { done, effect } = ACTIONS[action]
  const { handled, passedOver } = progress
  if (handled === jobs.length) {
    return (
      <Dialog key="done" title={`${plural(handled - passedOver.length, 'job')} ${done}`} onClose={close}>
        {passedOver.length > 0 && <LeftAlone passedOver={passedOver} />}
        <CloseButton onClose={close} />
      </Dialog>
    )
  }

  const names = jobs.slice(0, NAMES_SHOWN).map(({ name }) => `“${name}”`)
  const confirmLabel = `${action} ${plural(jobs.length, 'job')}`
  return (
    <Dialog title={`${confirmLabel}?`} onClose={close}>
      <form className="stack" {...form.props(confirm)}>
        <p>
          {names.join(', ')}
          {jobs.length > names.length && ` and ${number(jobs.length - names.length)} more`}.
        </p>
        <p className="muted">{effect}</p>
        {action === 'Cancel' && (
          <TextField
            label="Reason"
            hint="Optional. Each job’s changes show it."
            // The dialog opens with the focus here, where a second Enter would end the jobs for good.
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
            {...form.bind('reason')}
          />
        )}
        {handled > 0 && (
          <p role="status">
            {number(handled)} of {number(jobs.length)} are done. Going back leaves the rest as they are.
          </p>
        )}
        <Problems problems={[...setEnabled.problems, ...form.otherProblems, ...decide.problems]} />
        <DialogButtons confirm={confirmLabel} danger={action === 'Cancel'} busy={busy} onClose={close} />
      </form>
    </Dialog>
  )
}

function LeftAlone({ passedOver }: { passedOver: PassedOver }) {
  return (
    <>
      <p>
        {plural(passedOver.length, 'job')} {passedOver.length === 1 ? 'was' : 'were'} passed over:
      </p>
      <ul>
        {passedOver.slice(0, REASONS_SHOWN).map(({ cronJob: { id, name }, reason }) => (
          <li key={id}>
            <Link href={`/jobs/${id}`}>{name}</Link>: <span className="muted">{reason}</span>
          </li>
        ))}
        {passedOver.length > REASONS_SHOWN && <li>And {number(passedOver.length - REASONS_SHOWN)} more.</li>}
      </ul>
    </>
  )
}
