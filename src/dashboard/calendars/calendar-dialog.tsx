import { useClient, useQuery } from 'urql'
import { useAction } from '../api/action.ts'
import type { Weekday } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { Dialog, DialogButtons } from '../ui/dialog.tsx'
import { Help, TextArea, TextField } from '../ui/fields.tsx'
import { type Binding, useForm } from '../ui/form.ts'
import { words } from '../ui/format.ts'
import { Problems } from '../ui/notice.tsx'
import { Skeleton } from '../ui/states.tsx'
import { HolidaysField } from './holidays-field.tsx'
import { periodsText, readPeriods } from './periods.ts'
import { PeriodsField } from './periods-field.tsx'

const StoredQuery = graphql(`
  query StoredCalendar($name: String!) {
    calendarByName(name: $name) { id name weekdays holidays dates periods { from until } ics }
  }
`)

const SaveCalendar = graphql(`
  mutation SaveCalendar($input: SaveCalendarInput!) {
    payload: saveCalendar(input: $input) { calendar { id } userErrors { field message } }
  }
`)

const WEEKDAYS: Weekday[] = ['MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY', 'SUNDAY']
const BLANK = { name: '', weekdays: [] as Weekday[], holidays: [] as string[], dates: '', periods: '', ics: '' }

export type CalendarValues = typeof BLANK
type Props = { onClose: () => void; onSaved?: (id: string) => void }

export function NewCalendarDialog({ start, ...props }: Props & { start?: Partial<CalendarValues> }) {
  return (
    <Dialog title="New calendar" onClose={props.onClose}>
      <CalendarForm initial={{ ...BLANK, ...start }} isNew {...props} />
    </Dialog>
  )
}

export function EditCalendarDialog({ name, ...props }: Props & { name: string }) {
  // Not from the cache: a save replaces all that the calendar blocks.
  const [{ data, fetching }] = useQuery({ query: StoredQuery, variables: { name }, requestPolicy: 'network-only' })
  const stored = data?.calendarByName
  return (
    <Dialog title={`Edit ${name}`} onClose={props.onClose}>
      {stored ? (
        <CalendarForm
          initial={{
            ...stored,
            dates: stored.dates.join(', '),
            periods: periodsText(stored.periods),
            ics: stored.ics ?? '',
          }}
          {...props}
        />
      ) : fetching ? (
        <Skeleton />
      ) : (
        <Problems problems={[{ message: 'This calendar could not be read. It may have been deleted.' }]} />
      )}
    </Dialog>
  )
}

function CalendarForm({ initial, isNew, onClose, onSaved }: Props & { initial: CalendarValues; isNew?: boolean }) {
  const client = useClient()
  const save = useAction(SaveCalendar)
  const form = useForm(initial, save.problems)

  async function submit() {
    const { name, weekdays, holidays, dates, ics } = form.values
    const { periods, flaw } = readPeriods(form.values.periods)
    if (flaw) return save.setProblems([{ field: ['periods'], message: flaw }])
    // After a lost reply, the calendar that has this name is the one that was just saved.
    if (isNew && !save.failedWith('NO_REPLY')) {
      const { data } = await client.query(StoredQuery, { name }, { requestPolicy: 'network-only' })
      if (data?.calendarByName)
        return save.setProblems([{ field: ['name'], message: 'A calendar has this name already.' }])
    }
    const saved = await save.run({
      input: { name, weekdays, holidays, dates: dates.split(/[\s,;]+/).filter(Boolean), periods, ics },
    })
    if (!saved?.calendar) return
    onSaved?.(saved.calendar.id)
    onClose()
  }

  return (
    <form className="stack calendar-form" {...form.props(submit)}>
      {isNew && <TextField label="Name" required placeholder="Days off" {...form.bind('name')} />}
      <WeekdaysField {...form.bind('weekdays')} />
      <HolidaysField {...form.bind('holidays')} />
      <TextArea label="Other dates" rows={2} placeholder="2030-12-24, 2030-12-31" {...form.bind('dates')} />
      <PeriodsField {...form.bind('periods')} />
      <IcsField {...form.bind('ics')} />
      <Problems problems={form.otherProblems} />
      {!isNew && <small>Saving holds at once for every job that uses this calendar.</small>}
      <DialogButtons confirm="Save calendar" busy={save.busy} onClose={onClose} />
    </form>
  )
}

function WeekdaysField({ value: chosen, error, onChange }: Binding<Weekday[]>) {
  const toggle = (day: Weekday) =>
    onChange(chosen.includes(day) ? chosen.filter((other) => other !== day) : [...chosen, day])
  return (
    <fieldset className="group">
      <legend>Blocked every week</legend>
      <div className="choice">
        {WEEKDAYS.map((day) => (
          <label key={day}>
            <input
              type="checkbox"
              aria-label={words(day)}
              checked={chosen.includes(day)}
              onChange={() => toggle(day)}
            />
            {words(day).slice(0, 3)}
          </label>
        ))}
      </div>
      <Help id="weekdays-help" error={error} />
    </fieldset>
  )
}

function IcsField({ value, error, onChange }: Binding<string>) {
  return (
    <fieldset className="group">
      <legend>Events of an .ics file</legend>
      {value ? (
        <div className="actions">
          A file is attached.
          <button type="button" className="button small" onClick={() => onChange('')}>
            Remove the file
          </button>
        </div>
      ) : (
        <input
          type="file"
          accept=".ics,text/calendar"
          aria-label=".ics file"
          onChange={async ({ target }) => onChange((await target.files?.[0]?.text()) ?? '')}
        />
      )}
      <Help id="ics-help" error={error} />
    </fieldset>
  )
}
