import { SelectField, TextField } from '../ui/fields.tsx'
import type { Fields } from '../ui/form.ts'
import type { Draft } from './draft.ts'
import { clearingZone, ZoneField } from './zone-field.tsx'

const EXAMPLES = {
  'Every 5 minutes': '*/5 * * * *',
  Hourly: '0 * * * *',
  Nightly: '0 2 * * *',
  Weekdays: '0 9 * * MON-FRI',
  Monthly: '0 0 1 * *',
}

const DIALECTS: Record<string, string> = {
  '': 'Recognise it',
  STANDARD: 'Standard or Spring',
  QUARTZ: 'Quartz',
  EVENTBRIDGE: 'EventBridge',
}

export function CronFields({ bind }: Pick<Fields<Draft>, 'bind'>) {
  const zone = bind('schedule.cron.timezone')
  const dialect = bind('schedule.cron.dialect')
  const expression = clearingZone(bind('schedule.cron.expression'), zone)
  function write(text: string) {
    expression.onChange(text)
    // Only an expression with a ? can be of another dialect.
    if (!text.includes('?')) dialect.onChange('')
  }
  return (
    <div className="field-row">
      <div className="stack">
        <TextField
          label="Expression"
          className="mono"
          required
          hint="Minute, hour, day of the month, month, day of the week."
          {...expression}
          onChange={write}
        />
        <div className="actions examples">
          {Object.entries(EXAMPLES).map(([label, example]) => (
            <button key={label} type="button" className="button small" onClick={() => write(example)}>
              {label}
            </button>
          ))}
        </div>
      </div>
      <ZoneField text={expression.value} {...zone} />
      {expression.value.includes('?') && (
        <div className="whole-row">
          <SelectField label="Dialect" options={DIALECTS} {...dialect} />
        </div>
      )}
    </div>
  )
}
