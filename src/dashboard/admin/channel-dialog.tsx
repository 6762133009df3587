import { useAction } from '../api/action.ts'
import type { ChannelFormat } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { Dialog, DialogButtons } from '../ui/dialog.tsx'
import { Choice, TextField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { Problems } from '../ui/notice.tsx'

const SaveChannel = graphql(`
  mutation SaveChannel($input: SaveChannelInput!) {
    payload: saveChannel(input: $input) { channel { id } userErrors { field message } }
  }
`)

export const FORMATS: Record<ChannelFormat, { label: string }> = {
  JSON: { label: 'JSON' },
  SLACK: { label: 'Slack' },
  EMAIL: { label: 'Mail' },
  PAGERDUTY: { label: 'PagerDuty' },
}

export function ChannelDialog({ onClose }: { onClose: () => void }) {
  const save = useAction(SaveChannel)
  const form = useForm({ name: '', url: '', format: 'JSON' as ChannelFormat }, save.problems)
  const { name, url, format } = form.values

  async function submit() {
    if (await save.run({ input: { name: name.trim(), url: url.trim(), format } })) onClose()
  }

  return (
    <Dialog title="New channel" onClose={onClose}>
      <form className="stack" {...form.props(submit)}>
        <TextField label="Name" required hint="A channel of the same name is replaced." {...form.bind('name')} />
        <TextField
          label="URL"
          inputMode="url"
          required
          hint="Only its origin is shown afterwards."
          {...form.bind('url')}
        />
        <Choice label="Format" options={FORMATS} {...form.bind('format')} />
        <Problems problems={form.otherProblems} />
        <DialogButtons confirm="Save channel" busy={save.busy} onClose={onClose} />
      </form>
    </Dialog>
  )
}
