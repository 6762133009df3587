import { z } from 'zod'
import { checkSsoSettings, ssoSettings } from './sso/settings.ts'
import { checkMailSettings, flawInMailEntry, mailSettings } from './targets/mail/settings.ts'
import { checkAllowEntry } from './targets/webhook/allow-list.ts'
import { parseWebhookUrl } from './targets/webhook/url.ts'

function whole(min: number, max: number) {
  const error = `must be a whole number from ${min} to ${max}`
  return z.coerce.number<number | string>({ error }).int(error).min(min, error).max(max, error)
}

function oneOf<const T extends string>(...values: T[]) {
  return z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(values, `must be one of ${values.join(', ')}`))
}

/** A list, given as such or comma-separated. `flawIn` says what is wrong with an item. */
function listOf(flawIn: (item: string) => string | null, separator = /,/) {
  return z
    .union([z.array(z.string()), z.string().transform((text) => text.split(separator))])
    .transform((items) => items.map((item) => item.trim()).filter(Boolean))
    .superRefine((items, context) => {
      for (const flaw of items.map(flawIn)) if (flaw) context.addIssue(`has a bad entry: ${flaw}`)
    })
    .default([])
}

const flawInOrigin = (origin: string) =>
  origin === '*' || (/^https?:\/\/[^/?#@*]+\/?$/i.test(origin) && URL.canParse(origin))
    ? null
    : `${origin} is not an origin such as https://app.example.com`

/** As other programs read it, a proxy without a scheme speaks HTTP. */
function proxyUrl(standardVariable: string) {
  return z
    .string()
    .trim()
    .transform((text) => (text.includes('://') ? text : `http://${text}`))
    .refine(
      // An unescaped / ? or # in a password would make a host of the user's name.
      (url) => parseWebhookUrl(url) && !/\/\/.*[/?#].*@/.test(url),
      `or ${standardVariable} must be an http:// or https:// address, with any password percent-encoded`,
    )
    .optional()
}

const YEAR = 366 * 86_400

/** Every setting, once. `dataDir` is also the flag `--data-dir` and the variable `CRONFIRE_DATA_DIR`. */
export const settingsSchema = z.strictObject({
  host: z.string().trim().min(1, 'is empty').default('127.0.0.1').describe('The address to listen on'),
  port: whole(0, 65_535).default(4000).describe('The port to listen on; 0 picks a free one'),
  publicUrl: z
    .string()
    .trim()
    .refine(
      (url) => /^https?:\/\/[^/\s?#@][^\s?#@]*$/i.test(url) && URL.canParse(url),
      'must be an http:// or https:// address, without a user, a query or a fragment',
    )
    .transform((url) => new URL(url).href.replace(/\/+$/, ''))
    .optional()
    .describe("Where others reach this service, for links and secret URLs; the server's own address unless given"),
  dataDir: z
    .string()
    .min(1, 'is empty')
    .default('.cronfire')
    .describe('The embedded database and the first admin token'),
  databaseUrl: z
    .string()
    .trim()
    .regex(/^postgres(ql)?:\/\//i, 'must start with postgres:// or postgresql://')
    .optional()
    .describe('A PostgreSQL database, in place of the embedded one'),
  adminToken: z
    .string()
    .trim()
    .regex(/^[\x21-\x7e]{8,512}$/, 'must be 8 to 512 ASCII characters, without blanks')
    .optional()
    .describe("The first admin's token; made at the first start unless given"),
  role: oneOf('all', 'api', 'scheduler').default('all').describe('What this node does: all, api or scheduler'),
  webhookAllow: listOf(checkAllowEntry).describe('Hosts and CIDR ranges that webhooks may reach although private'),
  tenantWebhookAllow: listOf(checkAllowEntry).describe(
    "The same for tenants' webhooks, which get nothing from the other list",
  ),
  httpsProxy: proxyUrl('HTTPS_PROXY').describe('The proxy for webhooks to https:// addresses'),
  httpProxy: proxyUrl('HTTP_PROXY').describe('The proxy for webhooks to http:// addresses'),
  noProxy: listOf(() => null, /[,\s]/).describe('Domains, addresses and CIDR ranges that need no proxy, or *'),
  corsOrigins: listOf(flawInOrigin)
    .transform((origins) => origins.map((origin) => (origin === '*' ? origin : new URL(origin).origin)))
    .describe('Origins whose pages may call the API, or *'),
  ...mailSettings,
  tenantMailAllow: listOf(flawInMailEntry).describe("Addresses and domains that tenants' channels may write to, or *"),
  ...ssoSettings,
  inactivityTimeoutSeconds: whole(0, YEAR).default(600).describe('The default of that policy'),
  stallFloorSeconds: whole(0, YEAR)
    .default(7200)
    .describe('The least time without progress after which a run is wedged'),
  nodeStaleSeconds: whole(3, 300)
    .default(60)
    .describe('How long a connected node may be silent before others take over'),
  drainSeconds: whole(0, 3600).default(25).describe('How long a stop waits for requests and deliveries under way'),
  requestsPerSecond: whole(1, 1_000_000).default(5000).describe('The sustained rate of one token on one node'),
  maxSubscriptions: whole(1, 1_000_000).default(5000).describe('The open subscriptions of one token on one node'),
  keepFiresDays: whole(1, 36_500).default(90).describe('How long ended fires are kept'),
  keepSuccesses: whole(100, 2 ** 31 - 1)
    .default(100_000)
    .describe('A success is deleted once its job has this many newer fires'),
  keepCompletedJobsDays: whole(1, 36_500).default(90).describe('How long completed jobs are kept'),
  keepCancelledJobsDays: whole(1, 36_500)
    .optional()
    .describe('How long cancelled jobs are kept; for good unless given'),
  keepConfirmationsDays: whole(1, 36_500).default(30).describe('How long closed confirmations are kept'),
  keepEventsHours: whole(1, 8760).default(24).describe('How far back a subscription can resume'),
  heartbeatUrl: z
    .string()
    .trim()
    .refine(parseWebhookUrl, 'must be a full http:// or https:// address')
    .optional()
    .describe('A URL that the scheduler pings each minute while it is healthy'),
  logLevel: oneOf('debug', 'info', 'warn', 'error', 'silent')
    .default('info')
    .describe('The least level that is logged'),
})

export type Settings = z.output<typeof settingsSchema>
export type SettingsInput = z.input<typeof settingsSchema>

export const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`
export const variableOf = (name: string): string => `CRONFIRE_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`

export function parseSettings(input: unknown): Settings {
  const parsed = settingsSchema.superRefine(checkSsoSettings).superRefine(checkMailSettings).safeParse(input)
  if (parsed.success) return parsed.data
  const lines = parsed.error.issues.map(({ path: [name], message }) =>
    typeof name === 'string' ? `${variableOf(name)} (${flagOf(name)}) ${message}` : message,
  )
  throw new Error([...new Set(lines)].join('\n'))
}
