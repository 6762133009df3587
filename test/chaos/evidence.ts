import { LINES_OF_COMMAND } from '../../chaos/audit/commands.ts'
import { answerTo } from '../../chaos/audit/evidence.ts'

const SECOND = 1000

/** The evidence of a small run in which nothing went wrong. Each fire is named after its job. */
export function soundEvidence() {
  const evidence = {
    acknowledged: [],
    timetables: [],
    stuck: [],
    claims: [
      { fireId: 'agent', lineageId: 'agent', tenant: 'ada', serves: 'all', attempt: 1 },
      { fireId: 'command', lineageId: 'command', tenant: null, serves: null, attempt: 1 },
      { fireId: 'gone', lineageId: 'gone', tenant: 'erased-0', serves: 'all', attempt: 1 },
    ],
    tenancy: { owners: { agent: 'ada', gone: 'erased-0' }, erased: [{ key: 'erased-0', ids: [] }], heard: [] },
    traces: [],
    tries: [],
    poolReadings: [
      { running: 2, waiting: 1, maxRunning: 2 },
      { running: 0, waiting: 0, maxRunning: 2 },
    ],
    alerts: {
      incidents: [
        { id: 'open', lineageId: 'unsafe', losses: 1, ending: null },
        ...['a', 'b'].map((lineageId) => ({ id: lineageId, lineageId, losses: 1, ending: 'RECOVERED' })),
      ],
      messages: [
        '2 jobs are failing. The fire of each failed.\nJobs: a, b\n\nunsafe failed and has ended. Its fire failed.',
        '2 jobs have recovered. Before that, the fire of each failed.',
      ],
      events: ['trigger a', 'resolve a', 'trigger unsafe']
        .map((event) => event.split(' '))
        .map(([event_action, lineageId]) => ({ event_action, dedup_key: `cronfire-${lineageId}` })),
    },
    transitions: [],
    notificationEvents: [],
    jobs: [],
    confirmations: [{ id: 'conf', status: 'APPROVED', cronJobId: 'tick' }],
    auditEntries: [{ lineageId: 'tick', action: 'APPROVE' }],
    fires: [],
    runs: [],
    messages: ['tick@10', 'tick@20', 'tick@50', 'tick@0', 'workflow'].map((fireId) => ({
      id: `msg ${fireId}`,
      fireId,
      tenant: null,
    })),
    notifications: [],
    tasks: [],
    feed: [],
    jobEvents: [],
    runEvents: [],
    messageEvents: [],
    confirmationEvents: [],
    oddReplies: [],
    requests: [],
    actionRuns: [],
    failures: [],
  }

  function announce(kind, event) {
    const cursor = `e${evidence.feed.length}.0`
    evidence.feed.push({ kind, cursor, lineageId: event.fire?.id })
    evidence[kind === 'fire' ? 'transitions' : `${kind}Events`].push({ cursor, ...event })
  }

  function addJob(id, everyMs = null) {
    evidence.jobs.push({ id: `job ${id}`, name: id, state: 'ACTIVE', replacedById: null })
    evidence.acknowledged.push({ action: 'CREATE', lineageId: id, id: `job ${id}`, fields: { name: id } })
    announce('job', { change: 'CREATED', subject: { id: `job ${id}` } })
    evidence.auditEntries.push({ lineageId: id, action: 'CREATE' })
    evidence.timetables.push({ lineageId: id, firstAt: 10 * SECOND, everyMs, resumes: 0, owedUntil: 65 * SECOND })
  }

  function addFire(id, targetKind, { result = { status: 'SUCCESS' }, ...more } = {}) {
    const [status, resultStatus] = [result ? 'FINISHED' : 'HANDED_OFF', result?.status ?? null]
    const usual = {
      lineageId: id,
      scheduledFor: 10 * SECOND,
      manual: false,
      missedOccurrences: 0,
      attempts: 1,
      tenant: null,
    }
    const policy = { maxAttempts: 3, overlap: 'SKIP', missed: 'FIRE_ONCE' }
    if (!more.lineageId) addJob(id)
    evidence.fires.push({ id, ...usual, ...policy, status, resultStatus, result, targetKind, targetRef: id, ...more })
    announce('fire', { fire: { id }, from: null, to: 'RUNNING', resultStatus: null })
    announce('fire', { fire: { id }, from: 'RUNNING', to: status, resultStatus })
  }

  function notify(fireId, kind) {
    const id = `note ${fireId}`
    evidence.notifications.push({ id, kind, fireId })
    announce('notification', { notification: { id, fire: { id: fireId } } })
  }

  addJob('tick', 10 * SECOND)
  evidence.acknowledged.push({ action: 'APPROVE', lineageId: 'tick', id: 'conf', fields: { status: 'APPROVED' } })
  const tick = (at, more) => addFire(`tick@${at}`, 'MESSAGE', { lineageId: 'tick', scheduledFor: at * SECOND, ...more })
  tick(10)
  tick(20)
  tick(50, { missedOccurrences: 2 })
  tick(60, { result: { status: 'SKIPPED', reason: 'OVERLAP' } })
  notify('tick@60', 'SKIP')

  addFire('webhook', 'WEBHOOK')
  const body = JSON.stringify({ data: { fireId: 'webhook' } })
  evidence.requests.push({ id: 'webhook', body, accepted: false }, { id: 'webhook', body, accepted: true })

  addFire('safe', 'ACTION')
  addFire('unsafe', 'ACTION', { result: { status: 'UNKNOWN', reason: 'OWNER_LOST' } })
  notify('unsafe', 'LOSS')
  addFire('agent', 'AGENT', { tenant: 'ada', replyTo: 'chat', messageId: 'reply' })
  const reply = { fireId: 'agent', lineageId: 'agent', tenant: 'ada', conversationId: 'chat', text: answerTo('agent') }
  evidence.messages.splice(1, 0, { id: 'reply', ...reply })
  evidence.tenancy.heard.push({ tenant: 'ada', kind: 'fire', cursors: evidence.feed.slice(-2).map((e) => e.cursor) })
  addFire('command', 'COMMAND')
  evidence.logChunks = LINES_OF_COMMAND.map((text) => ({ fireId: 'command', text }))
  evidence.commands = { lineageId: 'command', started: ['command'], followed: [...evidence.logChunks] }
  addFire('ping', 'PING', { result: { status: 'SUCCESS', call: 'REPORTED', output: 'ran' } })
  evidence.answeredCalls = [{ id: 'ping', proof: 'ran' }]

  evidence.backfills = [{ id: 'fill', status: 'COMPLETED', from: 0, until: SECOND, succeeded: 1, counted: 1 }]
  evidence.acknowledged.push({ lineageId: 'tick', id: 'fill', fields: { from: 0 } })
  tick(0, { manual: true, backfillId: 'fill' })

  addFire('workflow', 'WORKFLOW', { result: null })
  const step = (name, kind) => ({
    name,
    after: [],
    when: 'SUCCEEDED',
    target: { kind },
    attempts: 1,
    result: { status: 'SUCCESS' },
  })
  const steps = [step('message', 'MESSAGE'), { ...step('unsafe', 'ACTION'), after: ['message'] }]
  evidence.runs.push({ id: 'run', fireId: 'workflow', status: 'SUCCEEDED', steps })
  evidence.actionRuns = ['safe', 'safe', 'unsafe', 'workflow_2'].map((deliveryId) => ({ deliveryId }))
  for (const id of ['run', 'run']) announce('run', { subject: { id } })
  for (const id of ['conf', 'conf']) announce('confirmation', { subject: { id } })
  for (const { id } of evidence.messages) announce('message', { subject: { id } })
  return evidence
}
