import { useAction } from '../api/action.ts'
import { labelsText, readLabels } from '../editor/labels.ts'
import type { Channel_ChannelFragment, ChannelFormat, NotificationKind } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { Dialog, DialogButtons } from '../ui/dialog.tsx'
import { Checkbox, Choice, Help, SecretField, TextField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { Problems } from '../ui/notice.tsx'
import { keysOf } from '../ui/url-state.ts'

const SaveChannel = graphql(`
  mutation SaveChannel($input: SaveChannelInput!) {
    payload: saveChannel(input: $input) { channel { id } userErrors { field message } }
  }
`)

export const FORMATS: Record<ChannelFormat, { label: string; hint: string }> = {
  SLACK: { label: 'Slack', hint: 'Tells people when a job begins to fail, daily, and when it recovers.' },
  EMAIL: { label: 'Mail', hint: 'Tells people when a job begins to fail, daily, and when it recovers.' },
  PAGERDUTY: { label: 'PagerDuty', hint: 'Triggers an alert for a failing job, and resolves it.' },
  JSON: { label: 'JSON', hint: 'Sends a program every notification, signed.' },
}

export const KINDS: Record<NotificationKind, string> = {
  LOSS: 'Losses',
  OVERRUN: 'Long runs',
  AUTO_PAUSE: 'Automatic pauses',
  RECOVERY: 'Recoveries',
  SKIP: 'Skips',
}

const offeredKinds = (format: ChannelFormat): NotificationKind[] =>
  format === 'PAGERDUTY' ? ['LOSS', 'OVERRUN'] : keysOf(KINDS)

const usualKinds = (format: ChannelFormat) =>
  offeredKinds(format).filter((kind) => format === 'JSON' || kind !== 'SKIP')

type Props = { channel?: Channel_ChannelFragment; takenNames?: string[]; onClose: () => void }

export function ChannelDialog({ channel, takenNames, onClose }: Props) {
  const save = useAction(SaveChannel)
  const initial = {
    name: channel?.name ?? '',
    format: channel?.format ?? ('SLACK' as ChannelFormat),
    url: channel?.recipients.join(', ') ?? '',
    secret: '',
    labels: labelsText(channel?.labels ?? []),
    /** Null for the usual ones, which follow the format. */
    kinds: channel?.kinds.length ? channel.kinds : null,
  }
  const form = useForm(initial, save.problems)
  const { name, format, url, secret, labels } = form.values
  const kinds = form.bind('kinds')
  const chosen = offeredKinds(format).filter((kind) => (kinds.value ?? usualKinds(format)).includes(kind))
  const keeps = channel && (channel.format === format ? `Leave it empty to keep the one at ${channel.origin}.` : null)

  async function submit() {
    // A save would replace that channel's URL, which nobody can read back. After a lost reply, it may be this very one.
    if (!save.failedWith('NO_REPLY') && takenNames?.some((each) => each.toLowerCase() === name.trim().toLowerCase())) {
      return save.setProblems([{ field: ['name'], message: 'There already is a channel of this name.' }])
    }
    if (chosen.length === 0) return save.setProblems([{ field: ['kinds'], message: 'Choose at least one.' }])
    const where = format === 'EMAIL' ? `mailto:${url.replace(/^\s*mailto:/i, '')}` : url.trim() || null
    const input = {
      name: name.trim(),
      format,
      url: where,
      secret: (format === 'PAGERDUTY' && secret.trim()) || null,
      labels: readLabels(labels),
      kinds: chosen.join() === usualKinds(format).join() ? [] : chosen,
    }
    if (await save.run({ input })) onClose()
  }

  return (
    <Dialog title={channel ? `Edit ${channel.name}` : 'New channel'} onClose={onClose}>
      <form className="stack" {...form.props(submit)}>
        {!channel && <TextField label="Name" required {...form.bind('name')} />}
        <Choice label="Format" options={FORMATS} hint={FORMATS[format].hint} {...form.bind('format')} />
        {format === 'PAGERDUTY' && (
          <SecretField
            label="Integration key"
            required={!keeps}
            hint={keeps ? 'Leave it empty to keep it.' : 'Of an Events API v2 integration. It is never shown again.'}
            {...form.bind('secret')}
          />
        )}
        {format === 'EMAIL' ? (
          <TextField label="Addresses" inputMode="email" required hint="Separated by commas." {...form.bind('url')} />
        ) : (
          <SecretField
            label="URL"
            inputMode="url"
            required={!channel && format !== 'PAGERDUTY'}
            hint={
              keeps ||
              (format === 'PAGERDUTY' ? 'Only for a region other than the US.' : 'Only its origin is shown afterwards.')
            }
            {...form.bind('url')}
          />
        )}
        <TextField label="Labels" hint="Only jobs with all of these. Empty for every job." {...form.bind('labels')} />
        {/* biome-ignore lint/a11y/useSemanticElements: a fieldset would bring a frame that no other field has */}
        <div className="field" role="group" aria-label="What it hears of">
          <div>
            {offeredKinds(format).map((kind) => (
              <Checkbox
                key={kind}
                label={KINDS[kind]}
                value={chosen.includes(kind)}
                onChange={(isOn) => kinds.onChange(isOn ? [...chosen, kind] : chosen.filter((other) => other !== kind))}
              />
            ))}
          </div>
          <Help id="channel-kinds" error={kinds.error} />
        </div>
        <Problems problems={form.otherProblems} />
        <DialogButtons confirm="Save channel" busy={save.busy} onClose={onClose} />
      </form>
    </Dialog>
  )
}
