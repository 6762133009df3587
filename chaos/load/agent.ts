import type { Acknowledged } from '../audit/evidence.ts'
import type { Random } from '../random.ts'
import { sleep } from '../wait.ts'
import { type Api, unless } from './api.ts'

interface Claim {
  claimToken: string
  fire: { id: string; cronJob: { lineageId: string } }
}

const statuses = ['SUCCESS', 'SUCCESS', 'SUCCESS', 'SUCCESS', 'PARTIAL', 'FAILED']

/** Claims agent and command fires, heartbeats and reports. */
export class Agent {
  /** The id of each fire that it was given, as often as it was given. */
  readonly claimed: string[] = []
  readonly acknowledged: Acknowledged[] = []

  constructor(
    private readonly api: Api,
    private readonly random: Random,
  ) {}

  async takeTurn(commands: boolean): Promise<void> {
    const input = { workerName: `worker-${commands}`, startFingerprint: 'one', commands, limit: 20, waitSeconds: 1 }
    const selection = 'claims { claimToken fire { id cronJob { lineageId } } }'
    const { claims } = await this.api.mutate<{ claims: Claim[] }>('claimFires', input, selection)
    await Promise.all(claims.map((claim) => this.#work(claim).catch(unless('CLAIM_LOST'))))
  }

  async #work({ claimToken, fire: { id, cronJob } }: Claim): Promise<void> {
    this.claimed.push(id)
    await this.api.mutate('heartbeatFire', { claimToken, progressed: true })
    await sleep(this.random.between(0, 100))
    const status = this.random.pick(statuses)
    await this.api.mutate('recordRunResult', { claimToken, status })
    this.acknowledged.push({ lineageId: cronJob.lineageId, id, fields: { resultStatus: status } })
  }
}
