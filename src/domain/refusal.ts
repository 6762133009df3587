export type UserErrorCode =
  | 'INVALID_INPUT'
  | 'NOT_FOUND'
  | 'FORBIDDEN'
  | 'DRIFT'
  | 'JOB_TERMINAL'
  | 'JOB_FIRING'
  | 'NO_FUTURE_OCCURRENCE'
  | 'DUPLICATE_KEY'
  | 'IDEMPOTENCY_CONFLICT'
  | 'CONFIRMATION_CLOSED'
  | 'CLAIM_LOST'
  | 'IN_USE'
  | 'QUOTA_EXCEEDED'

export interface UserError {
  code: UserErrorCode
  message: string
  /** The path to the input at fault. Each layer that knows more of it prepends its part. */
  field: string[] | null
  /** Of the job that has drifted. */
  lineageId?: string
}

/** An expected "no". Throwing one rolls the transaction back. */
export class Refusal extends Error {
  override name = 'Refusal'

  constructor(readonly errors: UserError[]) {
    super(errors.map((error) => error.message).join(' '))
  }

  under(...path: string[]): Refusal {
    return new Refusal(this.errors.map((error) => ({ ...error, field: error.field && [...path, ...error.field] })))
  }
}

export function refuse(code: UserErrorCode, message: string, field: string[] | null = null): never {
  throw new Refusal([{ code, message, field }])
}

/** The job is no longer as the caller last read it. */
export function refuseAsDrift({ lineageId }: { lineageId: string }, message: string, field: string[]): never {
  throw new Refusal([{ code: 'DRIFT', message, field, lineageId }])
}

export function found<T>(value: T | null | undefined, noun: string, field = ['id']): T {
  return value ?? refuse('NOT_FOUND', `There is no ${noun} with this id.`, field)
}

/** Runs `check` on a part of the input, and places its refusals under that part's path. */
export async function within<T>(path: string[], check: () => T | Promise<T>): Promise<T> {
  try {
    return await check()
  } catch (error) {
    throw error instanceof Refusal ? error.under(...path) : error
  }
}

/** Checks every item, so that one refusal names all the bad ones. */
export async function checkEach<T, R>(
  items: T[],
  pathOf: (index: number) => string[],
  check: (item: T, index: number) => R | Promise<R>,
): Promise<R[]> {
  const settled = await Promise.allSettled(items.map((item, i) => within(pathOf(i), () => check(item, i))))
  const results: R[] = []
  const errors: UserError[] = []
  for (const outcome of settled) {
    if (outcome.status === 'fulfilled') results.push(outcome.value)
    else if (outcome.reason instanceof Refusal) errors.push(...outcome.reason.errors)
    else throw outcome.reason
  }
  if (errors.length > 0) throw new Refusal(errors)
  return results
}
