// The secret URLs of callbacks and monitors. Both speak the pinging protocol of Healthchecks.io.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { takeCallback } from '../commands/call/callback.ts'
import { logCall } from '../commands/call/log.ts'
import { receivePing } from '../commands/call/ping.ts'
import type { Call } from '../domain/call/call.ts'
import { MAX_JSON_BYTES } from '../domain/storable.ts'
import type { Api } from '../graphql/api.ts'
import { rateLimited } from '../graphql/limits/limits.ts'
import { Reservation } from '../graphql/limits/memory.ts'
import { Rate } from '../graphql/limits/rate.ts'
import { readStartOfBody } from './body.ts'
import { replyWithError } from './reply.ts'

const MAX_PING_BYTES = 100_000
const MAX_LOG_BYTES = 256 * 1024
const METHODS = ['HEAD', 'GET', 'POST', 'PUT']
const RID = /^[\w.:-]{1,100}$/

type Answer = [status: number, text: string, headers?: Record<string, string | number>]

const OK: Answer = [200, 'OK']
const UNKNOWN: Answer = [404, 'This URL is not known.']
const CALLBACK_ANSWERS = {
  taken: OK,
  stopped: [410, 'The fire has been stopped. Stop working on it.'],
  outdated: [410, 'This URL is that of a try which was refused. Use the one from the later request.'],
} satisfies Record<string, Answer>

/** What a genuine token leads to. */
interface Endpoint {
  maxBytes: number
  take(call: Call): Promise<Answer>
}

function endpointOf({ services: { db, secretUrls } }: Api, kind: string, token: string): Endpoint | null {
  if (kind === 'callback') {
    const address = secretUrls.readCallback(token)
    if (!address) return null
    const take = async (call: Call) => {
      const heard = await takeCallback(db, address, call)
      if (heard && heard !== 'outdated') await logCall(db, address.id, call, token)
      return heard ? CALLBACK_ANSWERS[heard] : UNKNOWN
    }
    return { maxBytes: MAX_JSON_BYTES, take }
  }
  const seed = secretUrls.readPing(token)
  if (!seed) return null
  const take = async (call: Call): Promise<Answer> => {
    const answer = await receivePing(db, seed, call)
    if (answer?.heard !== 'taken') return answer ? [410, 'This job has ended, or is no longer a monitor.'] : UNKNOWN
    if (answer.fireId) await logCall(db, answer.fireId, call, token)
    return [200, 'OK', { 'cronfire-grace-seconds': answer.graceSeconds }]
  }
  return { maxBytes: MAX_PING_BYTES, take }
}

function signalOf(word: string): Pick<Call, 'signal' | 'exitCode'> | null {
  if (word === 'start' || word === 'log' || word === 'fail') return { signal: word }
  if (word === '') return { signal: 'success' }
  const exitCode = /^\d{1,3}$/.test(word) ? Number(word) : Infinity
  return exitCode <= 255 ? { signal: exitCode === 0 ? 'success' : 'fail', exitCode } : null
}

function send(response: ServerResponse, [status, text, headers]: Answer): void {
  const usual = { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store' }
  const length = { 'content-length': Buffer.byteLength(text), 'access-control-allow-origin': '*' }
  response.writeHead(status, { ...usual, ...length, ...headers }).end(text)
}

export const isCallPath = (path: string): boolean => path.startsWith('/ping/') || path.startsWith('/callback/')

export function serveCalls(api: Api): RequestListener {
  // A chatty log must not cost a run its result.
  const [logRate, otherRate] = [new Rate(10, 200), new Rate(2, 100)]

  async function answer(request: IncomingMessage): Promise<Answer> {
    const [path = '', query] = (request.url ?? '').split('?', 2)
    const [kind = '', token = '', ...rest] = path.split('/').filter(Boolean)
    const endpoint = endpointOf(api, kind, token)
    if (!endpoint) return UNKNOWN
    if (!METHODS.includes(request.method ?? '')) return [405, 'Use HEAD, GET or POST.', { allow: METHODS.join(', ') }]
    const signal = signalOf(rest.join('/').toLowerCase())
    if (!signal) return [400, 'The URL may end in /start, /log, /fail, or an exit code from 0 to 255.']
    const parameters = new URLSearchParams(query)
    const rid = parameters.get('rid')?.trim().toLowerCase() || undefined
    if (rid && !RID.test(rid))
      return [400, 'rid must be a UUID, or up to 100 letters, digits, dots, colons and dashes.']
    const offset = parameters.get('offset')
    if (offset && !/^\d{1,15}$/.test(offset)) return [400, 'offset must be a number of bytes.']
    const part = offset ? { offset: Number(offset), end: parameters.get('end') === '1' } : undefined

    const [rate, maxBytes] = signal.signal === 'log' ? [logRate, MAX_LOG_BYTES] : [otherRate, endpoint.maxBytes]
    const account = token.toLowerCase()
    if (!rate.tryTake(account)) throw rateLimited('This URL is called too often.')
    const reservation = new Reservation(api.memory, account)
    try {
      const { bytes, isCut } = await readStartOfBody(request, maxBytes, reservation)
      const [status, text, headers] = await endpoint.take({ ...signal, rid, part, body: bytes.toString(), isCut })
      return [status, text, { 'ping-body-limit': maxBytes, ...headers }]
    } finally {
      reservation.release()
    }
  }

  return (request, response) =>
    answer(request).then(
      (answered) => send(response, answered),
      (error: unknown) => replyWithError(response, api.refusal(error)),
    )
}
