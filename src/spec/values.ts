// The rules for single values. A message continues the field's name: "name is empty".
import { z } from 'zod'

export const MAX_INT = 2 ** 31 - 1

const count = (n: number) => n.toLocaleString('en-US')

/** Text that is kept as typed. */
export const verbatim = (max: number) =>
  z.string({ error: 'cannot be null' }).max(max, `is longer than ${count(max)} characters`)

/** Text that must say something, and is kept as typed. */
export const prose = (max: number) => verbatim(max).regex(/\S/, 'is empty')

/** A name or key, of which surrounding blanks are no part. */
export const text = (max: number) => verbatim(max).trim().min(1, 'is empty')

export function integer(min: number, max: number) {
  const range = `must be from ${count(min)} to ${count(max)}`
  return z.number({ error: 'cannot be null' }).min(min, range).max(max, range)
}

export const list = <T extends z.ZodType>(item: T, max: number) =>
  z
    .array(z.any())
    .max(max, `has more than ${count(max)} items`)
    .pipe(z.array(item))

export const labels = list(text(100), 32).transform((items) => [...new Set(items)])

/** In epoch milliseconds, as JSON holds no dates. */
export const instant = z.date().transform(Number)

export const httpUrl = text(4096).refine(
  (url) => /^https?:\/\/[^\s/][^\t\r\n]*$/i.test(url) && URL.canParse(url),
  'must be a whole http:// or https:// URL',
)
