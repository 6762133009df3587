import { setTimeout as sleep } from 'node:timers/promises'
import { LogShipper } from '../../shipping/log-shipper.ts'
import type { Context } from '../context.ts'
import { findJob } from '../find.ts'
import { Pinger } from '../wrap/pinger.ts'
import { runCommand } from '../wrap/run-command.ts'

/** The end of the output goes with the result, where `why` shows it. The log has the whole. */
const OUTPUT_LENGTH = 4000
/** For the last of the output, and for the start ping of a command that ends at once. */
const SETTLE_MS = 300

async function pingUrlOf(context: Context, reference: string, signal: AbortSignal): Promise<string> {
  if (/^https?:\/\//i.test(reference.trim())) return reference.trim()
  const { target } = await findJob(context, reference, signal)
  if (target.__typename !== 'PingTarget') throw new Error('the job is no monitor')
  if (!target.pingUrl) throw new Error('this token may not manage the job')
  // The address that has just worked, which the public URL may not from here.
  return context.url.replace(/(\/graphql)?\/*$/, '') + target.pingUrl.slice(target.pingUrl.lastIndexOf('/ping/'))
}

/** The command starts at once and gives its exit code, whatever becomes of the reports. */
export async function wrap(context: Context, reference: string, command: string[]): Promise<number> {
  const log = new LogShipper(
    async ({ offset, text, end }) =>
      void (await pinger.send('log', text, { offset: String(offset), end: end ? '1' : '' })),
    () => {},
  )
  let output = ''
  const { exited, drained } = runCommand(command, context.io, (text) => {
    log.write(text)
    output = (output + text).slice(-OUTPUT_LENGTH)
  })
  const pinger = new Pinger((signal) => pingUrlOf(context, reference, signal))
  const ended = new AbortController()
  const started = pinger.send('start').catch(() => {})
  started.then(() => pinger.beat(ended.signal)).catch(() => {})

  const exitCode = await exited
  ended.abort()
  async function report() {
    await Promise.race([Promise.all([drained, started]), sleep(SETTLE_MS, undefined, { ref: false })])
    await Promise.all([pinger.send(String(exitCode), output.toWellFormed()), log.end()])
  }
  await pinger.finish(report()).catch((error: Error) => {
    context.terminal.note(`cronfire wrap: this run was not reported: ${error.message.split('\n')[0]}`)
  })
  await drained
  return exitCode
}
