import type { MonthView_MonthFragment } from '../generated/graphql.ts'
import './month-view.css'
import { ChevronLeft, ChevronRight } from 'lucide-react'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { WEEKDAYS } from './simple-rule.ts'

const MonthFragment = graphql(`
  fragment MonthView_month on ScheduleMonth { year month timezone days { date count firstTime blocked { reason movedTo } movedHere { reason } } }
`)

const title = new Intl.DateTimeFormat('en', { timeZone: 'UTC', month: 'long', year: 'numeric' })
const compact = new Intl.NumberFormat('en', { notation: 'compact' })
const NAMES = Object.values(WEEKDAYS)

type Props = { month: FragmentType<typeof MonthFragment>; onTurn: (by: number) => void }

export function MonthView({ month: masked, onTurn }: Props) {
  const { year, month, timezone, days } = readFragment(MonthFragment, masked)
  const first = new Date(Date.UTC(year, month - 1))
  const blanks = (first.getUTCDay() + 6) % 7
  const mondays = Array.from({ length: Math.ceil((blanks + days.length) / 7) }, (_, week) => week * 7 - blanks)
  return (
    <div className="month">
      <div className="month-header">
        <h3 aria-live="polite">
          {title.format(first)} <small>{timezone}</small>
        </h3>
        <button
          type="button"
          className="button small"
          aria-label="Previous month"
          disabled={+first <= Date.now()}
          onClick={() => onTurn(-1)}
        >
          <ChevronLeft />
        </button>
        <button type="button" className="button small" aria-label="Next month" onClick={() => onTurn(1)}>
          <ChevronRight />
        </button>
      </div>
      <table aria-label={title.format(first)}>
        <thead>
          <tr>
            {NAMES.map((name) => (
              <th key={name} scope="col" abbr={name}>
                {name.slice(0, 3)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {mondays.map((monday) => (
            <tr key={monday}>
              {NAMES.map((name, weekday) => {
                const day = days[monday + weekday]
                return day ? <Day key={name} {...day} /> : <td key={name} />
              })}
            </tr>
          ))}
        </tbody>
      </table>
      <Exceptions days={days} />
    </div>
  )
}

type Days = MonthView_MonthFragment['days']

const fateOf = ({ movedTo }: { movedTo?: string | null }) => (movedTo ? 'Moved' : 'Left out')

/** Why each marked day is marked, for those who cannot hover. */
function Exceptions({ days }: { days: Days }) {
  const datesByNote = new Map<string, number[]>()
  for (const { date, blocked } of days) {
    const note = blocked && `${fateOf(blocked)}: ${blocked.reason}`
    if (note) datesByNote.set(note, [...(datesByNote.get(note) ?? []), date])
  }
  if (datesByNote.size === 0) return null
  return (
    <ul className="month-notes">
      {[...datesByNote].map(([note, dates]) => (
        <li key={note}>
          {note} ({dates.join(', ')})
        </li>
      ))}
    </ul>
  )
}

function Day({ date, count, firstTime, blocked, movedHere }: Days[number]) {
  if (count === 0 && blocked) {
    return (
      <td className="blocked" title={`${fateOf(blocked)}: ${blocked.reason}`}>
        <s>{date}</s> <small>{blocked.movedTo ? 'moved' : 'off'}</small>
      </td>
    )
  }
  if (count === 0) return <td>{date}</td>
  const inFull = count === 1 ? `At ${firstTime}` : `${count.toLocaleString('en')} times, from ${firstTime}`
  return (
    <td
      className={movedHere ? 'fires moved-here' : 'fires'}
      title={movedHere ? `${inFull}, moved here: ${movedHere.reason}` : inFull}
    >
      {date} <small>{count === 1 ? firstTime?.slice(0, 5) : `${compact.format(count)}×`}</small>
    </td>
  )
}
