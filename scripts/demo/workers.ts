// What does the demo's work apart from webhooks: two actions and an agent.
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { Handler } from '../../src/client/index.ts'
import { defineAction } from '../../src/index.ts'

const upTo = (most: number) => 1 + Math.floor(Math.random() * most)

export const actions = [
  defineAction({
    name: 'purge-sessions',
    description: 'Deletes the sessions that have been idle for too long.',
    input: z.object({ idleDays: z.number().int().min(1) }),
    safeToRepeat: true,
    run: async () => ({ deleted: upTo(400) }),
  }),
  defineAction({
    name: 'render-report',
    description: 'Renders a report as a PDF.',
    input: z.looseObject({}).nullish(),
    safeToRepeat: true,
    run: async () => ({ pages: 8 + upTo(6) }),
  }),
]

export const AUDIT = 'Check every product page for broken links and stale prices.'
export const TRIAGE = 'Label the new support tickets, and escalate any that mention a failed payment.'

let triages = 0

export const assistant: Handler = async ({ message, progress, log, signal }) => {
  if (message === AUDIT) {
    for (let page = 1; page <= 2400 && !signal.aborted; page++) {
      progress(`Checked ${page} of 2,400 pages`)
      log(`/products/${1000 + page}: ${page % 9 === 0 ? 'the price is stale' : `${4 + upTo(30)} links work`}`)
      await sleep(3000, null, { signal }).catch(() => {})
    }
    return signal.aborted ? undefined : { status: 'SUCCESS', summary: 'Checked 2,400 pages' }
  }
  if (message !== TRIAGE) return { status: 'SUCCESS', summary: `Summarised ${upTo(12)} changes` }

  const tickets = 4 + upTo(20)
  triages++
  // Now and then a run ends without a report, which is how UNKNOWN comes about.
  if (triages % 11 === 0) return
  if (triages % 7 === 0) return { status: 'PARTIAL', summary: `Labelled ${tickets} tickets; 2 could not be opened` }
  return {
    status: 'SUCCESS',
    summary: `Labelled ${tickets} tickets`,
    output: { labelled: tickets, escalated: upTo(3) },
  }
}
