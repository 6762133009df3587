import { isDeepStrictEqual } from 'node:util'
import { CliError } from '../../errors.ts'
import type { SaveChannelInput } from '../../generated/graphql.ts'
import { STORED } from '../stored.ts'
import { secretOf } from '../to-input.ts'
import { type SpecOf, type ThingKind, type Tools, unlessEmpty } from './kind.ts'

type Spec = SpecOf<'channels'>

const PAGERDUTY = 'https://events.pagerduty.com'

const isMail = (url: Spec['url']): url is string => typeof url === 'string' && /^mailto:/i.test(url)

const formatOf = ({ format, url }: Spec) => format ?? (isMail(url) ? 'EMAIL' : 'JSON')

/** All that can be read back, in a form in which neither order nor blanks count. */
const readable = (spec: Spec) => ({
  format: formatOf(spec),
  url: isMail(spec.url)
    ? new Set(
        spec.url
          .slice('mailto:'.length)
          .split(/[\s,;]+/)
          .filter(Boolean),
      )
    : undefined,
  labels: new Set(spec.labels?.map((label) => label.trim())),
  kinds: new Set(spec.kinds),
})

function toInput(spec: Spec, { context, onlyReads }: Tools) {
  const { name, url, secret, labels = [], kinds = [] } = spec
  const given = (field: string, written: Spec['url']) =>
    written === undefined || (onlyReads && !isMail(written)) ? undefined : secretOf(context.io, [field], written)
  return {
    spec,
    input: { name, format: formatOf(spec), url: given('url', url), secret: given('secret', secret), labels, kinds },
  }
}

export const channels: ThingKind<Spec, { spec: Spec; input: SaveChannelInput }> = {
  section: 'channels',
  kind: 'CHANNEL',
  keyOf: (name) => name.trim(),
  async read(client, name) {
    const channel = (await client.channels()).find((each) => each.name === name)
    if (!channel) throw new CliError(`No channel is named "${name}".`)
    const { format, origin, recipients, labels, kinds } = channel
    return {
      name,
      format,
      url: format === 'EMAIL' ? `mailto:${recipients.join(',')}` : origin === PAGERDUTY ? undefined : STORED,
      secret: format === 'PAGERDUTY' ? STORED : undefined,
      labels: unlessEmpty(labels),
      kinds: unlessEmpty(kinds),
    }
  },
  toInput,
  async compare({ spec, input }, stored, { context: { client }, onlyReads }) {
    if (!onlyReads) return (await client.saveChannel({ ...input, dryRun: true })).changedFields
    // To others a channel seems not to exist, and this refuses them.
    if (!stored) await client.channels()
    const before = readable(stored ?? spec)
    return Object.entries(readable(spec)).flatMap(([field, value]) =>
      isDeepStrictEqual(value, Reflect.get(before, field)) ? [] : field,
    )
  },
  shownAt: (spec, field) =>
    field === 'secret' || (field === 'url' && !isMail(spec.url)) ? STORED : Reflect.get(spec, field),
  save: async (client, { input }) => (await client.saveChannel(input)).channel?.id,
  remove: (client, { id }) => client.deleteChannel({ id }),
}
