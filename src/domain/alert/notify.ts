import type { Changes } from '../changes.ts'
import { newId } from '../ids.ts'
import type { Fire, Job, NotificationKind } from '../model.ts'

export interface Subject {
  job: Job
  fire?: Pick<Fire, 'id' | 'cronJobId'>
}

/** `inIncident` says that people hear of this through the job's incident, so that only programs are sent it. */
export function notify(
  changes: Changes,
  { job, fire }: Subject,
  kind: NotificationKind,
  sentence: string,
  inIncident = false,
): void {
  const id = newId('Notification')
  const { lineageId, tenantId, labels } = job
  changes.notifications.push({
    id,
    kind,
    cronJobId: fire?.cronJobId ?? job.id,
    lineageId,
    tenantId,
    fireId: fire?.id ?? null,
    summary: `${job.name}: ${sentence}.`,
    createdAt: changes.now,
  })
  changes.notified.push({ id, kind, lineageId, tenantId, labels, inIncident })
  changes.emit(job, ['notification', id, lineageId])
}

export function nameOfFire({ manual, calls, scheduledFor }: Fire): string {
  const origin = calls?.monitor ? 'unscheduled ' : 'manual '
  return `the ${manual ? origin : ''}fire for ${scheduledFor.toISOString()}`
}
