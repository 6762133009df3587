import { CalendarCheck, CalendarClock, CalendarSync, Repeat } from 'lucide-react'
import { Choice, SelectField, TextField, TimeField } from '../ui/fields.tsx'
import type { Fields } from '../ui/form.ts'
import { CronFields } from './cron-fields.tsx'
import { type Draft, sharedBounds } from './draft.ts'
import { RuleFields } from './rule-fields.tsx'

const KINDS = {
  cron: { label: 'Cron', icon: CalendarClock },
  recurrence: { label: 'Recurring', icon: CalendarSync },
  interval: { label: 'Interval', icon: Repeat },
  once: { label: 'Once', icon: CalendarCheck },
}

const UNITS = { seconds: 'Seconds', minutes: 'Minutes', hours: 'Hours', days: 'Days' }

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
      {kind === 'recurrence' && <RuleFields bind={bind} />}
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
