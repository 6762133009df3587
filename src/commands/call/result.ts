import { type Call, isEnd, statusOfCall } from '../../domain/call/call.ts'
import type { Result } from '../../domain/model.ts'
import { type Output, textOutput, wholeOutput } from '../../targets/webhook/output.ts'

function outputOf({ body, isCut }: Call, isStep: boolean): Output {
  if (!isCut) return wholeOutput(body)
  // A later step must not take the start of an output for all of it.
  if (isStep) return { value: null, note: 'its output is too large to keep' }
  return { ...textOutput(body), note: 'only the start of its output is kept' }
}

/** What a call reports, if it is an end. Its body is the output. */
export function resultOfCall(call: Call, isStep = false): Result | null {
  if (!isEnd(call)) return null
  const { value: output, note } = outputOf(call, isStep)
  const { exitCode } = call
  const summary = [exitCode && `exit code ${exitCode}`, note].filter(Boolean).join('; ') || undefined
  return { status: statusOfCall(call), source: 'AGENT', call: 'REPORTED', exitCode, summary, output }
}
