import { type Acknowledged, answerTo, type Claimed, ERASED_PREFIX } from '../audit/evidence.ts'
import type { Random } from '../random.ts'
import { sleep } from '../wait.ts'
import { type Api, unless } from './api.ts'

interface Claim {
  claimToken: string
  attempt: number
  maxAttempts: number
  tenant: string | null
  fire: { id: string; cronJob: { lineageId: string } }
}

const statuses = ['SUCCESS', 'SUCCESS', 'SUCCESS', 'SUCCESS', 'PARTIAL', 'FAILED']

/** A claim goes with its tenant. */
const excusesOf = ({ tenant }: Claim) => ['CLAIM_LOST', ...(tenant?.startsWith(ERASED_PREFIX) ? ['NOT_FOUND'] : [])]

/** Claims agent and command fires, heartbeats and reports. Now and then it hands one back. */
export class Agent {
  /** Each fire that it was given, as often as it was given. */
  readonly claims: Claimed[] = []
  readonly acknowledged: Acknowledged[] = []

  constructor(
    private readonly api: Api,
    private readonly random: Random,
    private readonly serves: Claimed['serves'] = null,
  ) {}

  async takeTurn(commands: boolean): Promise<void> {
    const input = { workerName: `worker-${commands}`, startFingerprint: 'one', commands, limit: 20, waitSeconds: 1 }
    const selection = 'claims { claimToken attempt maxAttempts tenant fire { id cronJob { lineageId } } }'
    const { claims } = await this.api.mutate<{ claims: Claim[] }>('claimFires', input, selection)
    await Promise.all(claims.map((claim) => this.#work(claim).catch(unless(...excusesOf(claim)))))
  }

  async #work({ claimToken, attempt, maxAttempts, tenant, fire: { cronJob } }: Claim): Promise<void> {
    // That of the fire, or of a step of its run.
    const [id = ''] = claimToken.split('.')
    if (this.random.between(1, 20) === 1) {
      // A repeat after a lost reply finds the claim gone.
      await this.api.mutate('releaseFire', { claimToken, unstarted: true }).catch(unless('NOT_FOUND'))
      return
    }
    const claimed: Claimed = { fireId: id, lineageId: cronJob.lineageId, tenant, serves: this.serves, attempt }
    this.claims.push(claimed)
    await this.api.mutate('heartbeatFire', { claimToken, progressed: true })
    await sleep(this.random.between(0, 100))
    const status = this.random.pick(statuses)
    claimed.reported = status
    await this.api.mutate('recordRunResult', { claimToken, status, summary: answerTo(id), retryAfterSeconds: 0 })
    if (status === 'FAILED' && attempt < maxAttempts) return
    this.acknowledged.push({ lineageId: cronJob.lineageId, id, fields: { resultStatus: status } })
  }
}
