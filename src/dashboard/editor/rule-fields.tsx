import { useState } from 'react'
import { SelectField, TextArea, TextField } from '../ui/fields.tsx'
import type { Binding, Fields } from '../ui/form.ts'
import type { Draft } from './draft.ts'
import { readRule, ruleText, type SimpleRule, USUAL_RULE, WEEKDAYS } from './simple-rule.ts'
import { clearingZone, ZoneField } from './zone-field.tsx'

type Options = Record<string, string>

const numbered = (names: string[]): Options => Object.fromEntries(names.map((name, index) => [index + 1, name]))

const FREQUENCIES: Options = { DAILY: 'Days', WEEKLY: 'Weeks', MONTHLY: 'Months', YEARLY: 'Years' }
const MONTHS = numbered(
  'January February March April May June July August September October November December'.split(' '),
)
const DATES = numbered(Array.from({ length: 31 }, (_, index) => String(index + 1)))
const PLACES: Options = {
  ...numbered(['The first', 'The second', 'The third', 'The fourth']),
  '-1': 'The last',
  DATE: 'A date',
}
const DAYS: Options = { ...WEEKDAYS, WEEKDAY: 'Weekday (Monday to Friday)' }

/** The rule's text is all that is kept: the controls read it, and write it. */
export function RuleFields({ bind }: Pick<Fields<Draft>, 'bind'>) {
  const zone = bind('schedule.recurrence.timezone')
  const text = clearingZone(bind('schedule.recurrence.rule'), zone)
  const [isWriting, setWriting] = useState(() => !readRule(text.value))
  const readable = readRule(text.value)
  const rule = !isWriting && readable
  function toggle() {
    if (!readable) text.onChange(ruleText(USUAL_RULE))
    setWriting(Boolean(rule))
  }
  return (
    <>
      <div className="field-row">
        {rule ? (
          <RuleControls rule={rule} text={text} />
        ) : (
          <div className="whole-row">
            <TextArea
              label="Rule"
              className="mono"
              spellCheck={false}
              required
              hint="RFC 5545: FREQ=… alone, or DTSTART, RRULE, RDATE and EXDATE lines."
              {...text}
            />
          </div>
        )}
        <ZoneField text={text.value} {...zone} />
      </div>
      <div className="actions examples">
        <button type="button" className="button small" onClick={toggle}>
          {rule ? 'Write it as a rule' : readable ? 'Use the controls' : 'Start again with the controls'}
        </button>
      </div>
    </>
  )
}

function RuleControls({ rule, text }: { rule: SimpleRule; text: Binding<string> }) {
  const set = (change: Partial<SimpleRule>) => text.onChange(ruleText({ ...rule, ...change }))
  const bind = (name: Exclude<keyof SimpleRule, 'weekdays'>) => ({
    name,
    value: rule[name],
    onChange: (value: string) => set({ [name]: value }),
  })
  const { frequency, interval, place, date, time } = rule
  // The server would speak of the rule's parts, which these controls hide.
  const intervalError = Number(interval) >= 1 ? undefined : 'Enter 1 or more.'
  const timeError = time ? undefined : 'Choose a time.'
  const error = intervalError || timeError ? undefined : text.error
  return (
    <>
      <TextField
        label="Every"
        inputMode="numeric"
        required
        hint={Number(interval) > 1 && 'Counted from the start, or else from today.'}
        error={intervalError ?? error}
        {...bind('interval')}
        onChange={(typed) => set({ interval: typed.replace(/\D/g, '') })}
      />
      <SelectField label="Unit" options={FREQUENCIES} {...bind('frequency')} />
      {frequency === 'WEEKLY' && <Weekdays chosen={rule.weekdays} onChange={(weekdays) => set({ weekdays })} />}
      {frequency === 'YEARLY' && (
        <div className="whole-row">
          <SelectField label="In" options={MONTHS} {...bind('month')} />
        </div>
      )}
      {(frequency === 'MONTHLY' || frequency === 'YEARLY') && (
        <>
          <SelectField label="On" options={PLACES} {...bind('place')} />
          {place === 'DATE' ? (
            <SelectField
              label="Day"
              options={DATES}
              hint={Number(date) > 28 && 'A month without this day is left out.'}
              {...bind('date')}
            />
          ) : (
            <SelectField label="Day" options={place === '-1' ? { ...DAYS, DAY: 'Day' } : DAYS} {...bind('day')} />
          )}
        </>
      )}
      <TextField label="At" type="time" required error={timeError} {...bind('time')} />
    </>
  )
}

function Weekdays({ chosen, onChange }: { chosen: string[]; onChange: (days: string[]) => void }) {
  function toggle(day: string) {
    const days = chosen.includes(day) ? chosen.filter((other) => other !== day) : [...chosen, day]
    if (days.length > 0) onChange(days)
  }
  return (
    <fieldset className="weekdays whole-row">
      <legend>On</legend>
      <div className="choice">
        {Object.entries(WEEKDAYS).map(([day, name]) => (
          <label key={day}>
            <input type="checkbox" aria-label={name} checked={chosen.includes(day)} onChange={() => toggle(day)} />
            {name.slice(0, 3)}
          </label>
        ))}
      </div>
    </fieldset>
  )
}
