import { BellRing, Plus, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '../api/action.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { ButtonsOrOutcome } from '../ui/buttons-or-outcome.tsx'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { useRowsInPlace } from '../ui/in-place.ts'
import { Card } from '../ui/page.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { RelativeTime } from '../ui/time.tsx'
import { useAdminQuery } from './admin-query.ts'
import { ChannelDialog, FORMATS } from './channel-dialog.tsx'

const ChannelsQuery = graphql(`
  query Channels {
    channels { id ...Channel_channel }
  }
`)

const ChannelFragment = graphql(`
  fragment Channel_channel on Channel { id name origin format lastPushAt lastError }
`)

const DeleteChannel = graphql(`
  mutation DeleteChannel($id: ID!) {
    payload: deleteChannel(input: { id: $id }) { channel { id } userErrors { message } }
  }
`)

// An empty list names no type, so the cache must be told which mutations outdate it.
const context = { additionalTypenames: ['Channel'] }

export function Channels() {
  const result = useAdminQuery({ query: ChannelsQuery, context })
  const [adding, setAdding] = useState(false)
  const add = (
    <button type="button" className="button primary" onClick={() => setAdding(true)}>
      <Plus /> New channel
    </button>
  )
  return (
    <Card title="Notification channels" aside={add}>
      <Loaded result={result}>{({ channels }) => <ChannelList channels={channels} />}</Loaded>
      {adding && <ChannelDialog onClose={() => setAdding(false)} />}
    </Card>
  )
}

type Listed = FragmentType<typeof ChannelFragment> & { id: string }

function ChannelList({ channels }: { channels: Listed[] }) {
  const rows = useRowsInPlace(channels)
  if (rows.length === 0) {
    return (
      <Empty icon={BellRing} title="No channels yet">
        Add a webhook or a Slack address, and hear of lost runs without watching this page.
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
  const { id, name, origin, format, lastPushAt, lastError } = readFragment(ChannelFragment, channel)
  const remove = useAction(DeleteChannel)
  const button = (
    <ButtonsOrOutcome outcome={gone && { label: 'Deleted', tone: 'neutral', icon: Trash2 }}>
      <ConfirmButton label="Delete" title={`Delete ${name}?`} action={remove} variables={{ id }}>
        Notifications will no longer be sent there.
      </ConfirmButton>
    </ButtonsOrOutcome>
  )
  return (
    <FeedItem icon={BellRing} tone={lastError ? 'danger' : 'neutral'} aside={button}>
      <strong>{name}</strong>
      <small>
        {FORMATS[format].label} to {origin} ·{' '}
        {lastPushAt ? (
          <>
            last push <RelativeTime at={lastPushAt} />
          </>
        ) : (
          'nothing pushed yet'
        )}
      </small>
      {lastError && <pre data-tone="danger">Last error: {lastError}</pre>}
    </FeedItem>
  )
}
