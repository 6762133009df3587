import { z } from 'zod'
import { refusalOf } from '../../domain/invalid-input.ts'
import { flawInJson, isTooLarge, MAX_JSON_BYTES } from '../../domain/storable.ts'

export { integer, labels, list, text, verbatim } from '../../spec/values.ts'

/** JSON that can be stored, or null. */
export const json = z
  .unknown()
  .superRefine((value, context) => {
    const flaw = flawInJson(value) ?? (isTooLarge(value) && `is larger than ${MAX_JSON_BYTES / 1024} KiB`)
    if (flaw) context.addIssue(flaw)
  })
  .nullish()
  .transform((value) => value ?? null)

/** GraphQL has checked the types; this checks the values. */
export function parse<T extends z.ZodType>(schema: T, value: unknown, at: string[] = []): z.output<T> {
  const parsed = schema.safeParse(value)
  if (!parsed.success) throw refusalOf(parsed.error, at)
  return parsed.data
}
