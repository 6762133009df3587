const SECOND = 1000

/** The evidence of a small run in which nothing went wrong. Each fire is named after its job. */
export function soundEvidence() {
  const evidence = {
    acknowledged: [],
    timetables: [],
    stuck: [],
    claimed: ['agent', 'command'],
    transitions: [],
    notificationEvents: [],
    jobs: [],
    confirmations: [{ id: 'conf', status: 'APPROVED', cronJobId: 'tick' }],
    auditEntries: [{ lineageId: 'tick', action: 'APPROVE' }],
    fires: [],
    runs: [],
    messages: ['tick@10', 'tick@20', 'tick@50', 'workflow'].map((fireId) => ({ fireId })),
    notifications: [],
    outbox: [],
    fireCursors: [],
    requests: [],
    actionRuns: [],
    failures: [],
  }

  function addJob(id, everyMs = null) {
    evidence.jobs.push({ id: `job ${id}`, name: id, state: 'ACTIVE', replacedById: null })
    evidence.acknowledged.push({ action: 'CREATE', lineageId: id, id: `job ${id}`, fields: { name: id } })
    evidence.auditEntries.push({ lineageId: id, action: 'CREATE' })
    evidence.timetables.push({ lineageId: id, firstAt: 10 * SECOND, everyMs, resumes: 0, owedUntil: 65 * SECOND })
  }

  function addFire(id, targetKind, { result = { status: 'SUCCESS' }, ...more } = {}) {
    const [status, resultStatus] = [result ? 'FINISHED' : 'HANDED_OFF', result?.status ?? null]
    const usual = { lineageId: id, scheduledFor: 10 * SECOND, manual: false, missedOccurrences: 0, maxAttempts: 3 }
    if (!more.lineageId) addJob(id)
    evidence.fires.push({ id, ...usual, status, resultStatus, result, targetKind, targetRef: id, ...more })
    for (const step of [
      { from: null, to: 'RUNNING', resultStatus: null },
      { from: 'RUNNING', to: status, resultStatus },
    ]) {
      const cursor = `e${evidence.fireCursors.length}.0`
      evidence.fireCursors.push(cursor)
      evidence.transitions.push({ cursor, fire: { id }, ...step })
    }
  }

  function notify(fireId, kind) {
    const id = `note ${fireId}`
    evidence.notifications.push({ id, kind, fireId })
    evidence.notificationEvents.push({ cursor: id, notification: { id, fire: { id: fireId } } })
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
  addFire('agent', 'AGENT')
  addFire('command', 'COMMAND')

  addFire('workflow', 'WORKFLOW', { result: null })
  const step = (name, kind) => ({ name, target: { kind }, result: { status: 'SUCCESS' } })
  const steps = [step('message', 'MESSAGE'), step('unsafe', 'ACTION')]
  evidence.runs.push({ id: 'run', fireId: 'workflow', status: 'SUCCEEDED', steps })
  evidence.actionRuns = ['safe', 'safe', 'unsafe', 'workflow_2'].map((deliveryId) => ({ deliveryId }))
  return evidence
}
