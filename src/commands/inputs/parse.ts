import { z } from 'zod'
import { Refusal } from '../../domain/refusal.ts'
import { flawInJson, isTooLarge, MAX_JSON_BYTES } from '../../domain/storable.ts'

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

export const orNull = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? null)

export const json = orNull(
  z.unknown().superRefine((value, context) => {
    const flaw = flawInJson(value) ?? (isTooLarge(value) && `is larger than ${MAX_JSON_BYTES / 1024} KiB`)
    if (flaw) context.addIssue(flaw)
  }),
)

export const labels = list(text(100), 32).transform((items) => [...new Set(items)])

/** The last name of a path, with any index after it: `labels[2]`. */
export function nameOf(path: string[]): string {
  const last = path.findLastIndex((part) => !/^\d+$/.test(part))
  return (
    (path[last] ?? 'input') +
    path
      .slice(last + 1)
      .map((index) => `[${index}]`)
      .join('')
  )
}

export function refusalOf(
  error: z.ZodError,
  at: string[],
  word = (name: string, message: string) => `${name} ${message}.`,
) {
  return new Refusal(
    error.issues.map((issue) => {
      const field = [...at, ...issue.path.map(String)]
      return { code: 'INVALID_INPUT', message: word(nameOf(field), issue.message), field }
    }),
  )
}

/** GraphQL has checked the types; this checks the values. */
export function parse<T extends z.ZodType>(schema: T, value: unknown, at: string[] = []): z.output<T> {
  const parsed = schema.safeParse(value)
  if (!parsed.success) throw refusalOf(parsed.error, at)
  return parsed.data
}
