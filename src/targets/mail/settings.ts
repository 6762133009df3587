import { z } from 'zod'

export const mailAddress = z.email({ pattern: z.regexes.html5Email }).max(254)

/** An address, with or without a name in front of it. */
const isSender = (text: string) => mailAddress.safeParse(/^[^<>\r\n]*<([^<>]*)>$/.exec(text)?.[1] ?? text).success

// An unescaped / ? or # in a password would make a host of the user's name.
const isSmtpUrl = (url: string) => /^smtps?:\/\/[^/?#]+([/?][^@]*)?$/i.test(url) && URL.canParse(url)

export const mailSettings = {
  smtpUrl: z
    .string()
    .trim()
    .refine(isSmtpUrl, 'must be an smtp:// or smtps:// address, with any password percent-encoded')
    .optional()
    .describe('The mail server for channels, such as smtps://user:password@mail.example.com'),
  mailFrom: z
    .string()
    .trim()
    .refine(isSender, 'must be an address such as cronfire@example.com')
    .optional()
    .describe('The sender of that mail'),
}

export interface MailSettings {
  smtpUrl?: string
  mailFrom?: string
  tenantMailAllow: string[]
}

export const flawInMailEntry = (entry: string): string | null =>
  entry === '*' || mailAddress.safeParse(entry.includes('@') ? entry : `anyone@${entry}`).success
    ? null
    : `${entry} is not an address, a domain such as example.com, or *`

export function checkMailSettings({ smtpUrl, mailFrom }: MailSettings, context: z.RefinementCtx): void {
  if (smtpUrl && !mailFrom) context.addIssue({ code: 'custom', path: ['mailFrom'], message: 'is needed to send mail' })
}
