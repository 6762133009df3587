import { Plus } from 'lucide-react'
import { useState } from 'react'
import { createPortal } from 'react-dom'
import type { Problem } from '../api/action.ts'
import { type CalendarValues, NewCalendarDialog } from '../calendars/calendar-dialog.tsx'
import { useCalendars } from '../calendars/calendars.ts'
import { PeriodsField } from '../calendars/periods-field.tsx'
import { useViewer } from '../shell/viewer.ts'
import { Checkbox, Help, SelectField, TextField } from '../ui/fields.tsx'
import type { Form } from '../ui/form.ts'
import { localTimes } from '../ui/format.ts'
import { type Draft, sharedBounds } from './draft.ts'
import { hasExceptions, hasOwnZone, idsIn } from './except.ts'
import { readRule, ruleText, USUAL_RULE } from './simple-rule.ts'

const SHIFTS = {
  NONE: 'Is left out',
  PREVIOUS_DAY: 'Moves to the previous free day',
  NEXT_DAY: 'Moves to the next free day',
}

const BUSINESS_DAYS = {
  'First business day of the month': { rule: { place: 'DATE', date: '1' }, shift: 'NEXT_DAY' },
  'Last business day of the month': { rule: { place: '-1', day: 'DAY' }, shift: 'PREVIOUS_DAY' },
}

/** Closed unless the job has exceptions, as most have none. */
export function ExceptFields({ form, problems }: { form: Form<Draft>; problems: Problem[] }) {
  const { values, bind } = form.withProblems(problems)
  const [wasUsed] = useState(() => hasExceptions(values))
  const [adding, setAdding] = useState<Partial<CalendarValues>>()
  const maySave = useViewer().mayApprove
  const listed = useCalendars().data?.calendars.nodes
  const chosen = bind('except.calendarIds')
  const ids = idsIn(chosen.value)
  const choose = (id: string, on = true) =>
    chosen.onChange([...ids.filter((other) => other !== id), ...(on ? [id] : [])].sort().join(' '))
  const unlisted = listed ? ids.filter((id) => !listed.some((calendar) => calendar.id === id)) : []
  const blocksAll = problems.find(({ field }) => field?.join() === 'except')?.message

  function makeBusinessDay({ rule, shift }: (typeof BUSINESS_DAYS)[keyof typeof BUSINESS_DAYS]) {
    const { time } = readRule(values['schedule.recurrence.rule']) ?? USUAL_RULE
    form.setValues({
      ...values,
      ...Object.fromEntries(sharedBounds(values)),
      schedule: 'recurrence',
      'schedule.recurrence.rule': ruleText({ ...USUAL_RULE, frequency: 'MONTHLY', time, ...rule }),
      'except.shift': shift,
    })
    const weekly = listed?.filter(({ weekdays }) => weekdays.length > 0) ?? []
    if (weekly.length === 1 && weekly[0]) choose(weekly[0].id)
    else if (weekly.length === 0 && maySave) setAdding({ name: 'Days off', weekdays: ['SATURDAY', 'SUNDAY'] })
  }

  return (
    <details className="card" open={wasUsed}>
      <summary className="card-header">
        <h2>Holidays and exceptions</h2>
        <small>Business days, public holidays and freezes</small>
      </summary>
      <div className="card-body stack">
        <div className="actions">
          {Object.entries(BUSINESS_DAYS).map(([label, preset]) => (
            <button key={label} type="button" className="button small" onClick={() => makeBusinessDay(preset)}>
              {label}
            </button>
          ))}
        </div>
        <fieldset className="group">
          <legend>Not on the days of</legend>
          {listed?.map(({ id, name, description }) => (
            <div key={id} className="calendar-choice">
              <Checkbox label={name} value={ids.includes(id)} onChange={(on) => choose(id, on)} />
              <small>{localTimes(description)}</small>
            </div>
          ))}
          {unlisted.map((id) => (
            <Checkbox key={id} label={`Another calendar (${id})`} value onChange={() => choose(id, false)} />
          ))}
          <Help
            id="calendars-help"
            error={chosen.error ?? blocksAll}
            hint={listed?.length === 0 && 'There are no calendars yet.'}
          />
          {maySave && (
            <div className="actions">
              <button type="button" className="button small" onClick={() => setAdding({})}>
                <Plus /> New calendar
              </button>
            </div>
          )}
        </fieldset>
        <PeriodsField {...bind('except.periods')} />
        <div className="field-row">
          <SelectField label="A blocked occurrence" options={SHIFTS} {...bind('except.shift')} />
          {!hasOwnZone(values) && <TextField label="Zone of the days" placeholder="UTC" {...bind('except.timezone')} />}
        </div>
      </div>
      {adding &&
        // A form cannot hold a form, and React would hand this one's submission on to the job's.
        createPortal(
          <div onSubmit={(event) => event.stopPropagation()}>
            <NewCalendarDialog start={adding} onSaved={choose} onClose={() => setAdding(undefined)} />
          </div>,
          document.body,
        )}
    </details>
  )
}
