import type { Logger } from 'pino'
import { parseWebhookUrl } from '../targets/webhook/url.ts'
import type { Traces } from './traces.ts'

const read = (name: string) => process.env[name]?.trim() || undefined
const readOtlp = (name: string) => read(`OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? read(`OTEL_EXPORTER_OTLP_${name}`)

/**
 * Loads the SDK if the standard variables ask for traces. They are often set for all programs of a machine, so one that
 * we cannot follow is logged, and does not stop the start.
 */
export async function startTraces(log: Logger): Promise<Traces | undefined> {
  const endpoint = readOtlp('ENDPOINT')
  const exporters = (read('OTEL_TRACES_EXPORTER') ?? 'otlp').toLowerCase().split(/\s*,\s*/)
  if (!endpoint || read('OTEL_SDK_DISABLED')?.toLowerCase() === 'true' || exporters.includes('none')) return undefined
  const protocol = (readOtlp('PROTOCOL') ?? 'http/protobuf').toLowerCase()
  const flaw = [
    !exporters.includes('otlp') && 'OTEL_TRACES_EXPORTER must be otlp',
    !parseWebhookUrl(endpoint) && 'OTEL_EXPORTER_OTLP_ENDPOINT must be a full http:// or https:// address',
    !/^http\/(protobuf|json)$/.test(protocol) &&
      'OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json, which a collector takes on port 4318',
  ].find(Boolean)
  if (flaw) return void log.error(`Traces are off: ${flaw}`)
  const [{ Traces }, { OTLPTraceExporter }] = await Promise.all([
    import('./traces.ts'),
    protocol === 'http/json'
      ? import('@opentelemetry/exporter-trace-otlp-http')
      : import('@opentelemetry/exporter-trace-otlp-proto'),
  ])
  log.info({ protocol }, 'Sending traces')
  return new Traces(new OTLPTraceExporter(), log)
}
