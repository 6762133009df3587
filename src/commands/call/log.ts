import type { Db } from '../../db/db.ts'
import { type Call, isEnd } from '../../domain/call/call.ts'
import { appendLog } from '../../store/log/append-log.ts'

/** Adds the body of a call that is no end to the log of its fire or step. `secret` is masked, should it be in there. */
export async function logCall(db: Db, workId: string, call: Call, secret: string) {
  const { body, isCut, part, rid } = call
  if (isEnd(call) || (body === '' && !part?.end)) return
  const lines = `${body.replace(/\n$/, '')}\n${isCut ? '[the rest of this call was dropped]\n' : ''}`
  const addition = part ? { ...part, text: body, sender: `call ${rid}` } : { text: lines, end: true }
  await appendLog(db, { workId, secrets: [secret], ...addition })
}
