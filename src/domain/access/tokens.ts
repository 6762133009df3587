import { createHash, randomBytes } from 'node:crypto'

export const newToken = (prefix = 'cf_'): string => prefix + randomBytes(32).toString('base64url')

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('base64url')
