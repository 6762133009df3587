import { successesOf } from './audit/audit.ts'
import { heardByKind } from './audit/events.ts'
import type { Evidence } from './audit/evidence.ts'

interface Trial {
  site: string
  /** The name of each fault that hit. */
  landed: string[]
  evidence: Evidence
  violations: Record<string, string[]>
}

const VIOLATIONS_SHOWN = 5

const row = (label: string, count: number) => `  ${count.toLocaleString('en').padStart(9)}  ${label}`

function counted(labels: string[]): string[] {
  return [...new Set(labels)].sort().map((label) => row(label, labels.filter((each) => each === label).length))
}

const repeats = (ids: string[]) => ids.length - new Set(ids).size

export function reportOn({ site, landed, evidence, violations }: Trial): string {
  const { fires, requests, actionRuns, acknowledged } = evidence
  const outcomes = fires.map(({ status, result }) => `${result?.status ?? status} ${result?.reason ?? ''}`.trim())
  const missed = fires.reduce((sum, fire) => sum + fire.missedOccurrences, 0)
  const sections: Record<string, string[]> = {
    Faults: counted(landed),
    Audited: [
      row('fires', fires.length),
      row('occurrences counted as missed', missed),
      row('acknowledged mutations', acknowledged.filter(({ action, fields }) => action ?? fields.resultStatus).length),
      row('events', Object.values(heardByKind(evidence)).flat().length),
      row('tries that were followed by another', evidence.tries.length),
      row('readings of the pool', evidence.poolReadings.length),
      row('replies', fires.filter(({ replyTo, messageId }) => replyTo && messageId).length),
      row('shell commands, with their logs', evidence.commands.started.length),
      row('resumed runs', evidence.runs.filter(({ steps }) => steps.some(({ keptFromId }) => keptFromId)).length),
      row('erased tenants', evidence.tenancy.erased.length),
      row('notifications', evidence.notifications.length),
      row(`webhook requests, ${repeats(requests.map(({ id }) => id))} of them repeats`, requests.length),
      row(`action runs, ${repeats(actionRuns.map((run) => run.deliveryId))} of them repeats`, actionRuns.length),
    ],
    'Fires by outcome': counted(outcomes),
    'Successes by target': successesOf(evidence).map(([kind, count]) => row(kind, count)),
  }
  for (const [guarantee, found] of Object.entries(violations)) {
    sections[`VIOLATED: ${guarantee} (${found.length})`] = found.slice(0, VIOLATIONS_SHOWN).map((line) => `  ${line}`)
  }
  const filled = Object.entries(sections).filter(([, lines]) => lines.length > 0)
  return [`\n== ${site} ==`, ...filled.flatMap(([title, lines]) => [title, ...lines]), ''].join('\n')
}
