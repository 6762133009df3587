import { checkBackfills } from './backfills.ts'
import { checkCalls } from './calls.ts'
import { checkCauses } from './causes.ts'
import { checkCommands } from './commands.ts'
import { checkActions, checkHandOvers, checkWebhooks, deliveriesOf } from './deliveries.ts'
import { checkEvents } from './events.ts'
import type { Check, Evidence } from './evidence.ts'
import { checkEndings, checkNotifications, checkResults } from './fires.ts'
import { checkGraphs } from './graphs.ts'
import { checkIncidents } from './incidents.ts'
import { checkMutations, checkOccurrences } from './jobs.ts'
import { checkErasure, checkReplies, checkTenants } from './tenants.ts'
import { checkPools, checkTries } from './tries.ts'

const targetKinds = ['WEBHOOK', 'MESSAGE', 'ACTION', 'WORKFLOW', 'AGENT', 'COMMAND', 'PING']

/** Successful fires by kind of target. A workflow counts once its run has succeeded. */
export function successesOf(evidence: Evidence): [kind: string, count: number][] {
  const successes = deliveriesOf(evidence).filter(({ id, fire, status }) => id === fire.id && status === 'SUCCESS')
  return targetKinds.map((kind) => [kind, successes.filter((success) => success.kind === kind).length])
}

/** A system that does nothing keeps every other promise. */
function* checkService(evidence: Evidence): Iterable<string> {
  yield* evidence.failures
  for (const [reply, count] of evidence.oddReplies) yield `The API answered ${count} times with ${reply}`
  for (const [kind, count] of successesOf(evidence)) if (count === 0) yield `No ${kind} target saw a success`
}

const checks = {
  mutations: checkMutations,
  occurrences: checkOccurrences,
  backfills: checkBackfills,
  endings: checkEndings,
  results: checkResults,
  webhooks: checkWebhooks,
  actions: checkActions,
  'hand-overs': checkHandOvers,
  tries: checkTries,
  pools: checkPools,
  commands: checkCommands,
  calls: checkCalls,
  causes: checkCauses,
  graphs: checkGraphs,
  events: checkEvents,
  notifications: checkNotifications,
  incidents: checkIncidents,
  tenants: checkTenants,
  replies: checkReplies,
  erasure: checkErasure,
  service: checkService,
} satisfies Record<string, Check>

export type Guarantee = keyof typeof checks

/** The violations of each guarantee that has any. */
export function audit(evidence: Evidence): Partial<Record<Guarantee, string[]>> {
  const all = Object.entries(checks).map(([guarantee, check]) => [guarantee, [...check(evidence)]] as const)
  return Object.fromEntries(all.filter(([, violations]) => violations.length > 0))
}
