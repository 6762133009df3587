import { z } from 'zod'
import { sha256 } from '../../domain/access/tokens.ts'
import { isPulled } from '../../domain/job/target.ts'
import { refuse } from '../../domain/refusal.ts'
import { appendLog } from '../../store/log/append-log.ts'
import type { Caller } from '../caller.ts'
import { parse, verbatim } from '../inputs/parse.ts'

const appendInput = z.object({
  claimToken: z.string(),
  offset: z
    .number()
    .refine((offset) => Number.isInteger(offset) && offset >= 0 && offset <= 1e15, 'must be a whole number of bytes')
    .nullish(),
  text: verbatim(500_000),
  end: z.boolean().nullish(),
})

/** A run that was stopped still has its last words to say, so the holder of a claim may write after its end. */
export async function appendClaimedLog({ db, principal }: Caller, value: unknown): Promise<number> {
  const { claimToken, ...addition } = parse(appendInput, value)
  const hash = sha256(claimToken)
  const received = await appendLog(db, {
    ...addition,
    workId: claimToken.split('.')[0] ?? '',
    sender: hash.slice(0, 12),
    admits: ({ target, claimHash }) => isPulled(target) && target.agentId === principal.id && claimHash === hash,
  })
  return received ?? refuse('NOT_FOUND', 'claimToken is not that of the latest try of this agent.', ['claimToken'])
}
