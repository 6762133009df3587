import { BellRing, Plus, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '../api/action.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { ButtonsOrOutcome } from '../ui/buttons-or-outcome.tsx'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { RefusalDialog } from '../ui/dialog.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { useRowsInPlace } from '../ui/in-place.ts'
import { Card } from '../ui/page.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { RelativeTime } from '../ui/time.tsx'
import { useAdminQuery } from './admin-query.ts'
import { ChannelDialog, FORMATS, KINDS } from './channel-dialog.tsx'

const ChannelsQuery = graphql(`
  query Channels {
    channels { id ...Channel_channel }
  }
`)

const ChannelFragment = graphql(`
  fragment Channel_channel on Channel { id name origin recipients format labels kinds lastPushAt lastError }
`)

const DeleteChannel = graphql(`
  mutation DeleteChannel($id: ID!) {
    payload: deleteChannel(input: { id: $id }) { channel { id } userErrors { message } }
  }
`)

const TestChannel = graphql(`
  mutation TestChannel($id: ID!) {
    payload: testChannel(input: { id: $id }) { channel { id lastError } userErrors { message } }
  }
`)

// An empty list names no type, so the cache must be told which mutations outdate it.
const context = { additionalTypenames: ['Channel'] }

export function Channels() {
  const result = useAdminQuery({ query: ChannelsQuery, context })
  const [adding, setAdding] = useState(false)
  const names = result.data?.channels.map((channel) => readFragment(ChannelFragment, channel).name)
  const add = (
    <button type="button" className="button primary" onClick={() => setAdding(true)}>
      <Plus /> New channel
    </button>
  )
  return (
    <Card title="Notification channels" aside={add}>
      <Loaded result={result}>{({ channels }) => <ChannelList channels={channels} />}</Loaded>
      {adding && <ChannelDialog takenNames={names} onClose={() => setAdding(false)} />}
    </Card>
  )
}

type Listed = FragmentType<typeof ChannelFragment> & { id: string }

function ChannelList({ channels }: { channels: Listed[] }) {
  const rows = useRowsInPlace(channels)
  if (rows.length === 0) {
    return (
      <Empty icon={BellRing} title="No channels yet">
        Add Slack, mail, PagerDuty or a webhook, and hear of lost runs without watching this page.
      </Empty>
    )
  }
  return (
    <ul className="feed">
      {rows.map(({ row, gone }) => (
        <Channel key={row.id} channel={row} gone={gone} />
      ))}
    </ul>
  )
}

function Channel({ channel, gone }: { channel: Listed; gone: boolean }) {
  const stored = readFragment(ChannelFragment, channel)
  const { id, name, origin, recipients, format, labels, kinds, lastPushAt, lastError } = stored
  const [remove, test] = [useAction(DeleteChannel), useAction(TestChannel)]
  const [isEditing, setEditing] = useState(false)
  const [hasArrived, setArrived] = useState(false)
  const onlyKinds = kinds.map((kind) => KINDS[kind].toLowerCase()).join(', ')
  const only = [onlyKinds, labels.length > 0 && `jobs labelled ${labels.join(' and ')}`].filter(Boolean).join(' of ')

  async function sendTest() {
    setArrived(false)
    setArrived((await test.run({ id }))?.channel?.lastError === null)
  }

  const button = (
    <ButtonsOrOutcome outcome={gone && { label: 'Deleted', tone: 'neutral', icon: Trash2 }}>
      <button
        type="button"
        className="button small"
        disabled={test.busy}
        onClick={({ detail }) => detail < 2 && sendTest()}
      >
        Send a test
      </button>
      <button type="button" className="button small" onClick={() => setEditing(true)}>
        Edit
      </button>
      <ConfirmButton label="Delete" title={`Delete ${name}?`} action={remove} variables={{ id }}>
        Notifications will no longer be sent there.
      </ConfirmButton>
    </ButtonsOrOutcome>
  )
  return (
    <FeedItem icon={BellRing} tone={lastError ? 'danger' : 'neutral'} aside={button}>
      <strong>{name}</strong>
      <small>
        {FORMATS[format].label} to {recipients.join(', ') || origin} ·{' '}
        {lastPushAt ? (
          <>
            last push <RelativeTime at={lastPushAt} />
          </>
        ) : (
          'nothing pushed yet'
        )}
      </small>
      {only && <small>Only {only}</small>}
      {hasArrived && !lastError && <small role="status">The test was taken.</small>}
      <RefusalDialog action={test} />
      {isEditing && <ChannelDialog channel={stored} onClose={() => setEditing(false)} />}
      {lastError && <pre data-tone="danger">Last error: {lastError}</pre>}
    </FeedItem>
  )
}
