import type { NodemailerError } from 'nodemailer'
import { isMailAllowed, recipientsOf } from '../../domain/alert/channel.ts'
import type { Message } from '../../domain/alert/message.ts'
import type { Attempt } from '../../domain/task/attempt.ts'
import type { MailSettings } from './settings.ts'

export interface Mail {
  /** The same on every try, so that mail programs show a repeat once. */
  id: string
  url: string
  /** A `Message`, as JSON. */
  body: string
  tenantId: string | null
  timeoutMs: number
}

/** Why the mail server may not be used to write to these addresses, if it may not. */
export function obstacleToMail(settings: MailSettings, url: string, tenantId: string | null): string | null {
  if (!settings.smtpUrl) return 'This server cannot send mail, as CRONFIRE_SMTP_URL is not set'
  const barred = tenantId && recipientsOf(url).find((address) => !isMailAllowed(address, settings.tenantMailAllow))
  return barred ? `A tenant's channel may not write to ${barred}, as CRONFIRE_TENANT_MAIL_ALLOW does not list it` : null
}

/** A password goes only over TLS, unless the URL itself says otherwise. */
function guarded(smtpUrl: string): string {
  const url = new URL(smtpUrl)
  if (url.password && !url.searchParams.has('requireTLS')) url.searchParams.set('requireTLS', 'true')
  return url.href
}

/** Only codes, since the server's words may quote the mail or name its user. */
function outcomeOfError({ code, responseCode }: NodemailerError): Attempt {
  const error = responseCode
    ? `The mail server answered ${responseCode} (${code})`
    : `Could not send through the mail server (${code})`
  // A wrong password or missing TLS is mended in the settings, and the mail should then still arrive.
  const isFinal = (code === 'EENVELOPE' || code === 'EMESSAGE') && (responseCode ?? 500) >= 500
  return { kind: isFinal ? 'failed' : 'retry', error }
}

/** Makes one try, and never rejects. */
export async function sendMail(settings: MailSettings, { id, url, body, tenantId, timeoutMs }: Mail): Promise<Attempt> {
  const obstacle = obstacleToMail(settings, url, tenantId)
  if (obstacle) return { kind: 'unavailable', error: obstacle }
  const { smtpUrl = '', mailFrom = '' } = settings
  try {
    const { createTransport } = await import('nodemailer')
    const { subject, text }: Message = JSON.parse(body)
    const timeouts = { connectionTimeout: timeoutMs, greetingTimeout: timeoutMs, socketTimeout: timeoutMs }
    const { rejected } = await createTransport({ url: guarded(smtpUrl), ...timeouts }).sendMail({
      from: mailFrom,
      to: recipientsOf(url),
      subject,
      text,
      messageId: `<${id}@${mailFrom.replace(/^.*@|>$/g, '')}>`,
      // Keeps out-of-office replies away.
      headers: { 'Auto-Submitted': 'auto-generated' },
    })
    // The others have it, so it is not sent again.
    if (rejected.length > 0) return { kind: 'failed', error: `The mail server refused ${rejected.join(', ')}` }
    return { kind: 'success', summary: '', output: null }
  } catch (error) {
    return outcomeOfError(error as NodemailerError)
  }
}
