// Between a file's exceptions, which name calendars, and the API's, which hold their ids.
import type { Client } from '../../client/index.ts'
import { CliError } from '../errors.ts'
import type { ExceptFragment, ExceptInput } from '../generated/graphql.ts'
import type { ExceptSpec } from './schema.ts'
import { type IsPending, TO_BE } from './to-input.ts'

export class UnknownCalendar extends CliError {
  constructor(
    name: string,
    readonly position = 0,
  ) {
    super(
      `No calendar is named "${name}".`,
      '"cronfire calendar list" shows them, and "cronfire calendar save" makes one.',
    )
  }
}

/** Returns a converter that looks each calendar up once. */
export function exceptConverter(client: Client, isPending?: IsPending) {
  const found = new Map<string, ReturnType<Client['calendarByName']>>()

  async function idOf(name: string, position: number): Promise<string> {
    if (isPending?.('calendars', name)) return TO_BE
    if (!found.has(name)) found.set(name, client.calendarByName({ name }))
    const calendar = await found.get(name)
    if (!calendar) throw new UnknownCalendar(name, position)
    return calendar.id
  }

  return async (except?: ExceptSpec): Promise<ExceptInput | null> => {
    if (!except) return null
    const { calendars = [], ...rest } = except
    return { ...rest, calendarIds: await Promise.all(calendars.map(idOf)) }
  }
}

export function exceptSpec(except?: ExceptFragment | null): ExceptSpec | undefined {
  if (!except) return undefined
  const { calendars, periods, shift, timezone } = except
  return {
    calendars: calendars.length > 0 ? calendars.map(({ name }) => name) : undefined,
    periods: periods.length > 0 ? periods : undefined,
    shift: shift === 'NONE' ? undefined : shift,
    timezone: timezone ?? undefined,
  }
}
