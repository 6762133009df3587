import { createReadStream, createWriteStream } from 'node:fs'
import { mkdtemp, rm, stat } from 'node:fs/promises'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { writeBackup } from '../backup/format.ts'
import { MINUTE } from '../domain/time.ts'
import type { Api } from '../graphql/api.ts'
import { unauthenticated } from '../graphql/errors.ts'
import { onResponseEnd } from './body.ts'
import { reply } from './reply.ts'

/** For admins. The snapshot goes to a temporary file first, so that a slow reader holds no database connection. */
export async function serveBackup(api: Api, request: IncomingMessage, response: ServerResponse) {
  const { db, log } = api.services
  const { principal } = await api.admission.admit(request.headers.authorization, request.socket.remoteAddress)
  if (!principal) throw unauthenticated()
  if (principal.role !== 'ADMIN') return reply(response, 403, "A backup needs an admin's token.")
  if (request.method !== 'GET') return reply(response, 405, 'Use GET.', { allow: 'GET' })

  const gone = new AbortController()
  onResponseEnd(request, response, () => gone.abort())
  const directory = await mkdtemp(join(tmpdir(), 'cronfire-backup-'))
  const path = join(directory, 'snapshot')
  try {
    await writeBackup(db.database.pool, createWriteStream(path), gone.signal)
    const { size } = await stat(path)
    log.info({ principal: principal.id, bytes: size }, 'Sending a backup')
    response.setTimeout(MINUTE)
    response.writeHead(200, { 'content-type': 'application/gzip', 'content-length': size, 'cache-control': 'no-store' })
    await pipeline(createReadStream(path), response)
  } catch (err) {
    if (gone.signal.aborted || response.headersSent) return
    log.error({ err }, 'A backup failed')
    reply(response, 500, "The backup failed. The server's log has the cause.")
  } finally {
    await rm(directory, { recursive: true, force: true }).catch((err: unknown) =>
      log.warn({ err }, 'A snapshot is left behind'),
    )
  }
}
