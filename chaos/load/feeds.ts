import type { FireTransition, Heard, NotificationEvent, Witnessed } from '../audit/evidence.ts'
import { within } from '../wait.ts'
import type { Api } from './api.ts'
import { STANDSTILL_MS } from './open-work.ts'
import { Subscriber } from './subscriber.ts'

/** The last things that happen, one for each kind of event. */
interface Last {
  lostFireId: string
  /** A fire whose approval also stored a message and a whole workflow run. */
  fireId: string
  pausedJobId: string
  confirmationEvents: number
}

/** Subscribes to every kind of event. */
export async function followFeeds(api: Api) {
  const { eventCursor } = await api.query<{ eventCursor: string }>('{ eventCursor }')
  const follow = <Event extends { cursor: string } = Heard>(field: string, selection: string) =>
    new Subscriber<Event>(api, field, selection, eventCursor)
  const all = {
    fire: follow<FireTransition>('fireStatusChanged', 'from to resultStatus fire { id }'),
    notification: follow<NotificationEvent>('notificationCreated', 'notification { id fire { id } }'),
    job: follow('cronJobChanged', 'change subject: cronJob { id }'),
    run: follow('workflowRunChanged', 'subject: workflowRun { id fire { id } }'),
    message: follow('messageCreated', 'subject: message { id fire { id } }'),
    confirmation: follow('confirmationChanged', 'subject: confirmation { id }'),
  }
  const events = {
    transitions: all.fire.events,
    notificationEvents: all.notification.events,
    jobEvents: all.job.events,
    runEvents: all.run.events,
    messageEvents: all.message.events,
    confirmationEvents: all.confirmation.events,
  } satisfies Partial<Witnessed>

  /** The feed has one order, so a subscriber that has its last event has been sent all before it. */
  async function closeAfter(last: Last): Promise<void> {
    const heardAll = () =>
      events.transitions.findLast(({ fire }) => fire.id === last.fireId) &&
      events.notificationEvents.findLast(({ notification }) => notification.fire?.id === last.lostFireId) &&
      events.jobEvents.findLast(({ subject, change }) => subject.id === last.pausedJobId && change === 'PAUSED') &&
      events.runEvents.findLast(({ subject }) => subject.fire?.id === last.fireId) &&
      events.messageEvents.findLast(({ subject }) => subject.fire?.id === last.fireId) &&
      events.confirmationEvents.length >= last.confirmationEvents
    await within(STANDSTILL_MS, heardAll, 100)
    for (const subscriber of Object.values(all)) subscriber.close()
  }

  return { events, closeAfter }
}
