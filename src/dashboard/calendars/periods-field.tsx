import './calendars.css'
import { Plus, X } from 'lucide-react'
import { useId } from 'react'
import { Help } from '../ui/fields.tsx'
import type { Binding } from '../ui/form.ts'
import { clockAt, isStored, localZone } from '../ui/zone.ts'
import { periodsIn, periodsText } from './periods.ts'

export function PeriodsField({ value, error, onChange }: Binding<string>) {
  const id = useId()
  const periods = periodsIn(value)
  const set = (rows: typeof periods) => onChange(periodsText(rows))
  const timeInput = (index: number, end: 'from' | 'until') => {
    const period = periods[index] ?? { from: '', until: '' }
    return (
      <input
        type="datetime-local"
        max="9999-12-31T23:59"
        step="any"
        aria-label={`Period ${index + 1} ${end}`}
        aria-describedby={id}
        aria-invalid={Boolean(error)}
        value={isStored(period[end]) ? clockAt(Date.parse(period[end])) : period[end]}
        onChange={({ target }) => set(periods.with(index, { ...period, [end]: target.value }))}
      />
    )
  }
  return (
    <fieldset className="group">
      <legend>Periods</legend>
      {[...periods.keys()].map((index) => (
        <div key={index} className="period">
          {timeInput(index, 'from')}
          {timeInput(index, 'until')}
          <button
            type="button"
            className="button icon"
            aria-label={`Remove period ${index + 1}`}
            onClick={() => set(periods.toSpliced(index, 1))}
          >
            <X />
          </button>
        </div>
      ))}
      <Help
        id={id}
        error={error}
        hint={periods.length > 0 && `From the first time up to the second, in ${localZone}.`}
      />
      <div className="actions">
        <button type="button" className="button small" onClick={() => set([...periods, { from: '', until: '' }])}>
          <Plus /> Add a period
        </button>
      </div>
    </fieldset>
  )
}
