import { CalendarCheck, CalendarClock, Repeat } from 'lucide-react'
import { Choice, SelectField, TextField, TimeField } from '../ui/fields.tsx'
import type { Fields } from '../ui/form.ts'
import { type Draft, sharedBounds } from './draft.ts'

const KINDS = {
  cron: { label: 'Cron', icon: CalendarClock },
  interval: { label: 'Interval', icon: Repeat },
  once: { label: 'Once', icon: CalendarCheck },
}

const UNITS = { seconds: 'Seconds', minutes: 'Minutes', hours: 'Hours', days: 'Days' }

const EXAMPLES = {
  'Every 5 minutes': '*/5 * * * *',
  Hourly: '0 * * * *',
  Nightly: '0 2 * * *',
  Weekdays: '0 9 * * MON-FRI',
  Monthly: '0 0 1 * *',
}

const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])]

export function ScheduleFields({ form: { values, bind } }: { form: Fields<Draft> }) {
  const kind = values.schedule
  // The whole schedule is refused only when it is over, so that shows at its last time.
  const { error: isOver, ...chosen } = bind('schedule')
  const last = bind(kind === 'once' ? 'schedule.once.runAt' : `schedule.${kind}.endAt`)
  const lastTime = { ...last, error: last.error ?? isOver }
  function choose(next: Draft['schedule']) {
    for (const [path, value] of sharedBounds(values)) bind(path).onChange(value)
    chosen.onChange(next)
  }
  return (
    <div className="card-body stack">
      <Choice label="Kind of schedule" options={KINDS} {...chosen} onChange={choose} />
      {kind === 'cron' && <CronFields bind={bind} />}
      {kind === 'interval' && (
        <div className="field-row">
          <TextField label="Every" inputMode="numeric" required {...bind('schedule.interval.everySeconds')} />
          <SelectField label="Unit" options={UNITS} {...bind('intervalUnit')} />
        </div>
      )}
      <div className="field-row">
        {kind === 'once' ? (
          <TimeField label="Run at" required {...lastTime} />
        ) : (
          <>
            <TimeField label="Starts" {...bind(`schedule.${kind}.startAt`)} />
            <TimeField label="Ends" {...lastTime} />
          </>
        )}
      </div>
    </div>
  )
}

function CronFields({ bind }: Pick<Fields<Draft>, 'bind'>) {
  const expression = bind('schedule.cron.expression')
  return (
    <>
      <div className="field-row">
        <TextField
          label="Expression"
          className="mono"
          required
          hint="Minute, hour, day of the month, month, day of the week."
          {...expression}
        />
        <TextField label="Time zone" list="zones" placeholder="UTC" {...bind('schedule.cron.timezone')} />
      </div>
      <datalist id="zones">
        {ZONES.map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <div className="actions examples">
        {Object.entries(EXAMPLES).map(([label, example]) => (
          <button key={label} type="button" className="button small" onClick={() => expression.onChange(example)}>
            {label}
          </button>
        ))}
      </div>
    </>
  )
}
