import { OVERDUE_AFTER_MS } from '../../domain/job/status.ts'
import { MINUTE, SECOND } from '../../domain/time.ts'
import { Loop } from '../../loop.ts'
import type { Services } from '../../services.ts'
import { isSuspended } from '../../store/cluster/cluster.ts'
import { measureSchedulerLag } from '../../store/task/backlog.ts'
import { withoutBrackets } from '../../targets/webhook/allow-list.ts'
import { createAddressGuard } from '../../targets/webhook/guard.ts'
import { createWebhookSender } from '../../targets/webhook/sender.ts'

const TIMEOUT_MS = 10 * SECOND
/** One lost ping, or a moment's trouble, must not use up the watcher's grace. */
const AGAIN_MS = 10 * SECOND

/** Pings an outside watcher each minute while fires are being made. `vitals` are the loops that a fire needs. */
export function heartbeatLoop({ db, log, settings }: Services, url: string, vitals: Loop[]): Loop {
  // The operator named this host, so it may be a private one.
  const guard = createAddressGuard([withoutBrackets(new URL(url).hostname)])

  const isHealthy = async () =>
    vitals.every(({ healthy }) => healthy) &&
    !(await isSuspended(db)) &&
    (await measureSchedulerLag(db)) * SECOND <= OVERDUE_AFTER_MS

  async function step(stopping: AbortSignal): Promise<number> {
    if (!(await isHealthy()) || stopping.aborted) return AGAIN_MS
    const sender = createWebhookSender(guard, settings)
    const request = { id: db.nodeId, url, method: 'GET', headers: [], body: '', secrets: [] }
    const { outcome, abort } = sender.send({ ...request, timeoutMs: TIMEOUT_MS, timestampMs: Date.now() })
    stopping.addEventListener('abort', abort)
    const attempt = await outcome
    stopping.removeEventListener('abort', abort)
    await sender.close()
    if (attempt.kind === 'success' || stopping.aborted) return MINUTE
    // Without the URL, which is the watcher's secret.
    log.warn({ error: attempt.error }, 'The ping to CRONFIRE_HEARTBEAT_URL failed')
    return AGAIN_MS
  }

  return new Loop('heartbeat', log, step, AGAIN_MS)
}
