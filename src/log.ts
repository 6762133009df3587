import { type DestinationStream, type Logger, pino } from 'pino'

/** A driver's error may carry rows and parameters in other properties, and those may be content. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error }
  const { name: type, message, stack, cause } = error
  return { type, message, code: Reflect.get(error, 'code'), stack, cause: cause && describeError(cause) }
}

/** JSON lines, on standard error unless told otherwise. */
export function createLog(level: string, destination: DestinationStream = process.stderr): Logger {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    destination,
  )
}
