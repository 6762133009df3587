import { isUtf8 } from 'node:buffer'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { apiError } from '../graphql/errors.ts'
import { tooManyBytes, weighRequest } from '../graphql/limits/json.ts'
import type { Limits } from '../graphql/limits/limits.ts'
import type { Reservation } from '../graphql/limits/memory.ts'

const utf8 = new TextDecoder()

/** Calls `listener` once the response is written, or can no longer be. */
export function onResponseEnd(request: IncomingMessage, response: ServerResponse, listener: () => void): void {
  const { socket } = request
  const over = () => {
    socket.off('close', over)
    response.off('close', over)
    listener()
  }
  if (response.closed || socket.destroyed) over()
  else if (response.socket) response.on('close', over)
  // A response that waits behind another on the same connection does not hear of its end.
  else for (const emitter of [response, socket.setMaxListeners(0)]) emitter.on('close', over)
}

/** Reads a body as far as the limits allow. The rest of a refused one is dropped, so that the sender gets the answer. */
export async function readBody(request: IncomingMessage, limits: Limits, reservation: Reservation): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  await new Promise((resolve, reject) => {
    const cutOff = () => request.readableEnded || reject(apiError('BAD_REQUEST', 'The request was cut off.'))
    const onData = (chunk: Buffer) => {
      try {
        bytes += chunk.length
        if (bytes > limits.bytes) throw tooManyBytes(limits)
        reservation.take(chunk.length)
        chunks.push(chunk)
      } catch (error) {
        request.off('data', onData)
        chunks.length = 0
        reject(error)
      }
    }
    if (Number(request.headers['content-length']) > limits.bytes) throw tooManyBytes(limits)
    if (request.destroyed) cutOff()
    request.on('data', onData).on('end', resolve).on('close', cutOff)
  })
  const body = Buffer.concat(chunks.splice(0))
  if (!isUtf8(body)) throw apiError('BAD_REQUEST', 'The request is not valid UTF-8. Send it in that encoding.')
  const text = utf8.decode(body)
  reservation.take(weighRequest(text, limits))
  return text
}

/** Reads a body to its end, and keeps its first `maxBytes`. */
export async function readStartOfBody(request: IncomingMessage, maxBytes: number, reservation: Reservation) {
  const chunks: Buffer[] = []
  let length = 0
  if (!request.headers['content-length'] && !request.headers['transfer-encoding']) {
    return { bytes: Buffer.alloc(0), isCut: false }
  }
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if (length < maxBytes) {
        reservation.take(chunk.length)
        chunks.push(chunk)
      }
      length += chunk.length
    }
  } catch (error) {
    throw request.resume().destroyed ? apiError('BAD_REQUEST', 'The request was cut off.') : error
  }
  return { bytes: Buffer.concat(chunks, Math.min(length, maxBytes)), isCut: length > maxBytes }
}
