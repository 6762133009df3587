import { useState } from 'react'
import { useAction } from '../api/action.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { MuteButton } from '../incidents/mute-button.tsx'
import { Dialog, DialogButtons, RefusalDialog } from '../ui/dialog.tsx'
import { TimeField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { weekdayAndTime } from '../ui/format.ts'
import { Problems } from '../ui/notice.tsx'
import { inADay, instantIn } from '../ui/zone.ts'

const JobFragment = graphql(`
  fragment PauseAndSkip_job on CronJob { id name nextFireAt pausedUntil skippedOccurrences availableActions }
`)

const Skip = graphql(`
  mutation Skip($id: ID!, $occurrence: DateTime) {
    payload: skipNextOccurrence(input: { id: $id, occurrence: $occurrence }) { cronJob { id } userErrors { message } }
  }
`)

const Restore = graphql(`
  mutation RestoreSkips($id: ID!) {
    payload: restoreSkippedOccurrences(input: { id: $id }) { cronJob { id } userErrors { message } }
  }
`)

const PauseUntil = graphql(`
  mutation PauseUntil($id: ID!, $until: DateTime) {
    payload: setCronJobEnabled(input: { id: $id, enabled: false, until: $until }) { cronJob { id } userErrors { field message } }
  }
`)

export function PauseAndSkip({ job }: { job: FragmentType<typeof JobFragment> }) {
  const { id, name, nextFireAt, pausedUntil, skippedOccurrences, availableActions } = readFragment(JobFragment, job)
  const [isPausing, setPausing] = useState(false)
  const [skip, restore] = [useAction(Skip), useAction(Restore)]
  if (!availableActions.includes('PAUSE') && !availableActions.includes('RESUME')) return null
  return (
    <div className="actions occurrence-actions">
      <button
        type="button"
        className="button small"
        disabled={!nextFireAt}
        title={nextFireAt ? `Leave out ${weekdayAndTime(nextFireAt)}` : undefined}
        // The second half of a double click would skip the occurrence after it.
        onClick={({ detail }) => detail < 2 && skip.run({ id, occurrence: nextFireAt })}
      >
        Skip next
      </button>
      <button type="button" className="button small" onClick={() => setPausing(true)}>
        Pause until…
      </button>
      <MuteButton job={{ id, name }} />
      {skippedOccurrences.length > 0 && (
        <button type="button" className="button small" onClick={() => restore.run({ id })}>
          Undo skips
        </button>
      )}
      <RefusalDialog action={skip} />
      <RefusalDialog action={restore} />
      {isPausing && (
        <PauseDialog id={id} name={name} until={pausedUntil ?? inADay()} onClose={() => setPausing(false)} />
      )}
    </div>
  )
}

function PauseDialog({ id, name, until, onClose }: { id: string; name: string; until: string; onClose: () => void }) {
  const pause = useAction(PauseUntil)
  const form = useForm({ until }, pause.problems)

  async function submit() {
    const time = instantIn(form.values.until)
    if (time === undefined) pause.setProblems([{ field: ['until'], message: 'The clocks skip this time.' }])
    else if (await pause.run({ id, until: new Date(time).toISOString() })) onClose()
  }

  return (
    <Dialog title={`Pause ${name}`} onClose={onClose}>
      <form className="stack" {...form.props(submit)}>
        <TimeField label="Resumes by itself at" required {...form.bind('until')} />
        <Problems problems={form.otherProblems} />
        <DialogButtons confirm="Pause until then" busy={pause.busy} onClose={onClose} />
      </form>
    </Dialog>
  )
}
