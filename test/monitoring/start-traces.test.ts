import { afterEach, expect, test, vi } from 'vitest'
import { startTraces } from '../../src/traces/start.ts'

afterEach(() => vi.unstubAllEnvs())

test.each([
  [{}, true, undefined],
  [{ SDK_DISABLED: 'false', TRACES_EXPORTER: 'console, OTLP' }, true, undefined],
  [{ EXPORTER_OTLP_PROTOCOL: 'grpc', EXPORTER_OTLP_TRACES_PROTOCOL: 'http/protobuf' }, true, undefined],
  [{ EXPORTER_OTLP_ENDPOINT: ' ' }, false, undefined],
  [{ SDK_DISABLED: 'TRUE' }, false, undefined],
  [{ TRACES_EXPORTER: 'none' }, false, undefined],
  [{ TRACES_EXPORTER: 'zipkin' }, false, 'OTEL_TRACES_EXPORTER'],
  [{ EXPORTER_OTLP_PROTOCOL: 'grpc' }, false, 'OTEL_EXPORTER_OTLP_PROTOCOL'],
  [{ EXPORTER_OTLP_ENDPOINT: 'collector:4318' }, false, 'OTEL_EXPORTER_OTLP_ENDPOINT'],
])('with an endpoint and %j, traces are on: %s', async (variables, isOn, blamed) => {
  for (const [name, value] of Object.entries({ EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1', ...variables }))
    vi.stubEnv(`OTEL_${name}`, value)
  const log = { info() {}, error: vi.fn() }
  expect((await startTraces(log)) !== undefined).toBe(isOn)
  expect(log.error.mock.calls).toEqual(blamed ? [[expect.stringContaining(blamed)]] : [])
})
