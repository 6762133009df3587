import { createHash, createHmac, randomBytes } from 'node:crypto'

export const newToken = (prefix = 'cf_'): string => prefix + randomBytes(32).toString('base64url')

export const derivedToken = (secret: string, seed: string): string =>
  `cf_${createHmac('sha256', secret).update(seed).digest('base64url')}`

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('base64url')
