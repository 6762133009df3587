import { createHmac, randomBytes } from 'node:crypto'

const keyOf = (secret: string) => Buffer.from(secret.replace(/^whsec_/, ''), 'base64')

export function newSigningSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`
}

/** The `webhook-signature` header of Standard Webhooks, with one signature for each secret. */
export function sign(secrets: string[], id: string, timestamp: string, body: string): string {
  const content = `${id}.${timestamp}.${body}`
  return secrets.map((secret) => `v1,${createHmac('sha256', keyOf(secret)).update(content).digest('base64')}`).join(' ')
}
