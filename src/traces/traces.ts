import { setTimeout as sleep } from 'node:timers/promises'
import { ROOT_CONTEXT, SpanStatusCode, type TraceFlags, type Tracer, trace } from '@opentelemetry/api'
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources'
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base'
import type { Logger } from 'pino'
import type { ChangeObserver } from '../domain/changes.ts'
import type { OpenWork } from '../domain/model.ts'
import { MINUTE } from '../domain/time.ts'
import { type SpanRecord, spanIdOf, spanOfTry, spanOfWork, traceIdOf } from './spans.ts'

/** The SDK's own 2,048 would lose most of a herd. */
const QUEUED_SPANS = 30_000
const LAST_EXPORT_MS = 1500

/** The SDK says nothing of a failed export, unless it is given a logger for the whole process. */
function logging(exporter: SpanExporter, log: Logger): SpanExporter {
  let loggedAt = -Infinity
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error && performance.now() - loggedAt > MINUTE) {
          loggedAt = performance.now()
          log.warn({ error: String(result.error) }, 'Spans are being lost, as the collector does not take them')
        }
        done(result)
      }),
    shutdown: () => exporter.shutdown(),
  }
}

/** Sends spans in the background. It registers nothing globally, so actions and host programs can have their own SDK. */
export class Traces {
  readonly #provider: BasicTracerProvider
  readonly #tracer: Tracer
  /** The SDK takes a span's ids from a generator only, which gives it these. */
  #ids = { traceId: '', spanId: '' }

  constructor(exporter: SpanExporter, log: Logger) {
    const queue = process.env.OTEL_BSP_MAX_QUEUE_SIZE?.trim() ? {} : { maxQueueSize: QUEUED_SPANS }
    this.#provider = new BasicTracerProvider({
      resource: defaultResource()
        .merge(resourceFromAttributes({ 'service.name': 'cronfire' }))
        .merge(detectResources({ detectors: [envDetector] })),
      idGenerator: { generateTraceId: () => this.#ids.traceId, generateSpanId: () => this.#ids.spanId },
      spanProcessors: [new BatchSpanProcessor(logging(exporter, log), queue)],
    })
    this.#tracer = this.#provider.getTracer('cronfire')
  }

  /** The W3C header that names the try for which the work has just been leased. */
  traceparentOf(work: OpenWork): string {
    const [traceId, spanId] = [traceIdOf(work), spanIdOf(work.task.id, work.task.attempts)]
    return `00-${traceId}-${spanId}-0${this.#flagsOf(traceId, spanId)}`
  }

  readonly observe: ChangeObserver = ({ ended }) => {
    for (const tried of ended.tries) this.#send(spanOfTry(tried))
    for (const work of ended.work) this.#send(spanOfWork(work))
  }

  /** Sends what is queued, but does not wait long for a collector that is away. */
  async stop(): Promise<void> {
    await Promise.race([this.#provider.shutdown().catch(() => {}), sleep(LAST_EXPORT_MS, undefined, { ref: false })])
  }

  /** Asks the sampler, with a span that is never ended. It goes by the trace's id, so every node gets the same answer. */
  #flagsOf(traceId: string, spanId: string): TraceFlags {
    this.#ids = { traceId, spanId }
    return this.#tracer.startSpan('', {}, ROOT_CONTEXT).spanContext().traceFlags
  }

  #send({ traceId, spanId, parentId, name, kind, start, end, attributes, error }: SpanRecord): void {
    const parent = parentId && { traceId, spanId: parentId, traceFlags: this.#flagsOf(traceId, parentId) }
    this.#ids = { traceId, spanId }
    const context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT
    const span = this.#tracer.startSpan(name, { kind, attributes, startTime: start }, context)
    if (error) span.setStatus({ code: SpanStatusCode.ERROR, message: error })
    span.end(end < start ? start : end)
  }
}
