import { CalendarOff, Plus } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '../api/action.ts'
import { useSteadyQuery } from '../api/live-query.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { localTimes } from '../ui/format.ts'
import { Page } from '../ui/page.tsx'
import { Pager, usePage } from '../ui/pager.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { RelativeTime } from '../ui/time.tsx'
import { EditCalendarDialog, NewCalendarDialog } from './calendar-dialog.tsx'
import { OUTDATED_BY_SAVES } from './calendars.ts'

const PageQuery = graphql(`
  query CalendarsPage($first: Int, $after: String, $last: Int, $before: String) {
    calendars(first: $first, after: $after, last: $last, before: $before) {
      nodes { id ...Calendar_calendar }
      pageInfo { ...Pager_pageInfo }
    }
  }
`)

const CalendarFragment = graphql(`
  fragment Calendar_calendar on Calendar { id name description comingDays { date reason } updatedAt updatedBy { id name } }
`)

const DeleteCalendar = graphql(`
  mutation DeleteCalendar($id: ID!) {
    payload: deleteCalendar(input: { id: $id }) { deletedId userErrors { message } }
  }
`)

const DAYS_SHOWN = 3
const dayName = new Intl.DateTimeFormat(undefined, { timeZone: 'UTC', month: 'short', day: 'numeric' })

export function CalendarsPage() {
  const result = useSteadyQuery({
    query: PageQuery,
    variables: usePage(),
    context: OUTDATED_BY_SAVES,
    requestPolicy: 'cache-and-network',
  })
  const [adding, setAdding] = useState(false)
  const add = useViewer().mayApprove && (
    <button type="button" className="button primary" onClick={() => setAdding(true)}>
      <Plus /> New calendar
    </button>
  )
  return (
    <Page title="Calendars" subtitle="Days and periods on which the jobs that use them do not run." actions={add}>
      <div className="card">
        <Loaded result={result}>
          {({ calendars: { nodes, pageInfo } }) =>
            nodes.length === 0 ? (
              <Empty icon={CalendarOff} title="No calendars yet">
                A calendar holds weekends, public holidays or a freeze, for any number of jobs.
              </Empty>
            ) : (
              <>
                <ul className="feed">
                  {nodes.map((calendar) => (
                    <Calendar key={calendar.id} calendar={calendar} />
                  ))}
                </ul>
                <Pager pageInfo={pageInfo} />
              </>
            )
          }
        </Loaded>
      </div>
      {adding && <NewCalendarDialog onClose={() => setAdding(false)} />}
    </Page>
  )
}

function Calendar({ calendar }: { calendar: FragmentType<typeof CalendarFragment> }) {
  const { id, name, description, comingDays, updatedAt, updatedBy } = readFragment(CalendarFragment, calendar)
  const [editing, setEditing] = useState(false)
  const remove = useAction(DeleteCalendar)
  const buttons = useViewer().mayApprove && (
    <div className="actions">
      <button type="button" className="button small" onClick={() => setEditing(true)}>
        Edit
      </button>
      <ConfirmButton label="Delete" title={`Delete ${name}?`} action={remove} variables={{ id }}>
        This works only if no live job uses it.
      </ConfirmButton>
    </div>
  )
  const coming = comingDays
    .slice(0, DAYS_SHOWN)
    .map(({ date, reason }) => `${dayName.format(new Date(date))} (${reason})`)
  return (
    <FeedItem icon={CalendarOff} aside={buttons}>
      <strong>{name}</strong>
      <p>{localTimes(description)}.</p>
      <small>
        {coming.length > 0 && `Next: ${coming.join(', ')} · `}Changed <RelativeTime at={updatedAt} />
        {updatedBy && ` by ${updatedBy.name}`}
      </small>
      {editing && <EditCalendarDialog name={name} onClose={() => setEditing(false)} />}
    </FeedItem>
  )
}
