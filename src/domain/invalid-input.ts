import type { z } from 'zod'
import { Refusal } from './refusal.ts'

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
  error: Pick<z.ZodError, 'issues'>,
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
