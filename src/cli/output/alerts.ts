import type { IncidentFragment, JobAlertsQuery, MuteFragment } from '../generated/graphql.ts'
import type { Field } from './table.ts'
import { dim, red, type Span, yellow } from './text.ts'
import { localTime, roughDuration } from './time.ts'

export const RUN_TIME_DAYS = 30

export function incidentState({ kind, flapping, ending, acknowledgedBy }: IncidentFragment): Span {
  if (ending) return dim(ending.toLowerCase())
  const state = `${kind === 'LOSS' ? 'failing' : 'running long'}${flapping ? ' on and off' : ''}`
  return acknowledgedBy ? yellow(`${state}, acknowledged by ${acknowledgedBy.name}`) : red(state)
}

export const muteSpan = ({ until, reason, createdBy }: MuteFragment): string =>
  `until ${localTime(until)}, by ${createdBy.name}${reason ? `: ${reason}` : ''}`

const runTime = (ms: number) => (ms < 1000 ? `${Math.round(ms)}ms` : roughDuration(ms))

/** For a job's details. */
export function alertFields({ incident, mute, statistics }: NonNullable<JobAlertsQuery['cronJob']>): Field[] {
  const { meanRunMs, maxRunMs } = statistics.total
  return [
    [
      'Run time',
      meanRunMs != null && [
        `${runTime(meanRunMs)} on average, ${runTime(maxRunMs ?? 0)} at most`,
        dim(` (in ${RUN_TIME_DAYS} days)`),
      ],
    ],
    ['Incident', incident && [incidentState(incident), ` since ${localTime(incident.openedAt)}`]],
    ['Muted', mute && `${mute.label ? `with the label ${mute.label}, ` : ''}${muteSpan(mute)}`],
  ]
}
