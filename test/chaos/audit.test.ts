import { describe, expect, test } from 'vitest'
import { audit } from '../../chaos/audit/audit.ts'
import { soundEvidence } from './evidence.ts'

const find = (rows, id) => rows.find((row) => row.id === id)
const drop = (rows, id) => rows.splice(rows.indexOf(find(rows, id)), 1)
const change = (rows, id, fields) => Object.assign(find(rows, id), fields)
const end = (e, id, status, reason, more = {}) => change(e.fires, id, { result: { status, reason }, ...more })

/** Takes an event from its subscriber and from the feed alike, as if it had never been stored. */
function neverStore(e, events) {
  const { cursor } = events.shift()
  e.feed = e.feed.filter((event) => event.cursor !== cursor)
}

/** By guarantee: what is planted, how, and what the audit must then say. */
const violations = {
  mutations: [
    ['an acknowledged job that is gone', (e) => drop(e.jobs, 'job tick'), /job tick .* has nothing/],
    ['a forgotten approval', (e) => change(e.confirmations, 'conf', { status: 'PENDING' }), /conf was acknowledged/],
    ['a job that a retry made twice', (e) => e.jobs.push({ ...e.jobs[0], id: 'twin' }), /twin.*no reply named it/],
    ['an approval carried out twice', (e) => e.auditEntries.push(e.auditEntries[0]), /"APPROVE","APPROVE"/],
  ],
  commands: [
    ['a lost exit code', (e) => change(e.fires, 'command', { resultStatus: 'UNKNOWN' }), /command ran.*UNKNOWN/],
    ['a lost line', (e) => e.logChunks.pop(), /log of command/],
    ['a line stored twice', (e) => e.logChunks.push(e.logChunks[0]), /log of command/],
    ['a line that the subscriber missed', (e) => e.commands.followed.pop(), /got 9 chunks/],
  ],
  incidents: [
    ['a message that came twice', (e) => e.alerts.messages.push(e.alerts.messages[0]), /heard 6 incidents begin/],
    ['a recovery that was never told', (e) => e.alerts.messages.pop(), /heard 0 incidents end/],
    ['a resolve before its trigger', (e) => e.alerts.events.reverse(), /resolve out of turn/],
    ['an alert that stays open', (e) => e.alerts.events.splice(1, 1), /cronfire-a was never resolved/],
    ['a job that paged nobody', (e) => e.alerts.events.pop(), /no alert for .*unsafe/],
  ],
  occurrences: [
    ['a lost first one', (e) => drop(e.fires, 'tick@10'), /nothing from .*:10\.000Z until .*:20\.000Z/],
    ['a lost middle one', (e) => drop(e.fires, 'tick@20'), /nothing from .*:20\.000Z until .*:30\.000Z/],
    ['a lost last one', (e) => drop(e.fires, 'tick@60'), /tick has nothing from .*01:00\.000Z on/],
    ['a once job that never fired', (e) => drop(e.fires, 'safe'), /safe has nothing/],
    ['one fired twice', (e) => e.fires.push({ ...e.fires[1], id: 'twin' }), /twin.* again/],
    ['a once job fired twice', (e) => e.fires.push({ ...find(e.fires, 'safe'), id: 'twin' }), /twin.* again/],
    ['too few counted as missed', (e) => change(e.fires, 'tick@50', { missedOccurrences: 1 }), /nothing from/],
    ['too many counted as missed', (e) => change(e.fires, 'tick@50', { missedOccurrences: 3 }), /again/],
    ['a fire off the schedule', (e) => change(e.fires, 'tick@20', { scheduledFor: 20_001 }), /no occurrence/],
  ],
  tries: [
    ['one handed out twice', (e) => e.claims.push({ ...e.claims[0] }), /handed out 2 times/],
    ['one after no failure', (e) => e.claims.push({ ...e.claims[0], attempt: 2 }), /followed no failure/],
    ['one that is not stored', (e) => change(e.fires, 'webhook', { attempts: 2 }), /had 2 tries, and has stored \[\]/],
    ['a success that is', (e) => e.tries.push({ id: 'webhook', number: 1 }), /has stored \[1\]/],
  ],
  pools: [
    ['a place too many', (e) => e.poolReadings[0].running++, /ran 3 at once/],
    ['a leaked place', (e) => e.poolReadings[1].running++, /is left with/],
    ['a pool that limited nothing', (e) => e.poolReadings.shift(), /never seen to be full/],
  ],
  backfills: [
    ['a doubled fire', (e) => e.fires.push({ ...find(e.fires, 'tick@0'), id: 'twin' }), /made them for \[0,0\]/],
    ['a lost one', (e) => drop(e.fires, 'tick@0'), /made them for \[\]/],
    ['a wrong count', (e) => change(e.backfills, 'fill', { succeeded: 0 }), /counts 0 successes/],
    ['one that never ends', (e) => change(e.backfills, 'fill', { status: 'RUNNING' }), /RUNNING at the end/],
  ],
  calls: [
    ['an answered ping that is gone', (e) => end(e, 'ping', 'TIMEOUT', 'TIMEOUT'), /ping: ran is stored 0 times/],
    ['one stored twice', (e) => change(e.fires, 'ping', { lateResult: find(e.fires, 'ping').result }), /2 times/],
    ['one stored with other work', (e) => change(e.answeredCalls, 'ping', { id: 'webhook' }), /no such call/],
    ['a success without a ping', (e) => end(e, 'ping', 'SUCCESS'), /without a ping/],
  ],
  endings: [
    ['a fire that ended only once its job was paused', (e) => e.stuck.push('agent'), /agent was still open/],
    ['an open fire', (e) => change(e.fires, 'agent', { status: 'RUNNING' }), /agent.* is open/],
    ['an open run', (e) => change(e.runs, 'run', { status: 'PENDING' }), /run.* is open/],
    ['a forgotten task', (e) => e.tasks.push({ id: 'safe' }), /safe is left/],
  ],
  results: [
    ['two endings', (e) => e.transitions.push(e.transitions[1]), /\["SUCCESS","SUCCESS"\]/],
    ['none', (e) => change(e.fires, 'agent', { result: null }), /FINISHED with the result null/],
    [
      'a rewritten result',
      (e) => change(e.fires, 'agent', { resultStatus: 'PARTIAL', result: { status: 'PARTIAL' } }),
      /stored as PARTIAL.*announced as \["SUCCESS"\]/,
    ],
  ],
  webhooks: [
    ['a repeat under another id', (e) => e.requests.push({ ...e.requests[0], id: 'other' }), /as webhook and as other/],
    ['a repeat with another body', (e) => change(e.requests, 'webhook', { body: ` ${e.requests[0].body}` }), /with/],
    ['more tries than allowed', (e) => change(e.fires, 'webhook', { maxAttempts: 1 }), /arrived 2 times, and may 1/],
    ['a success that the receiver never took', (e) => e.requests.pop(), /succeeded, and never arrived/],
    ['a skip that was sent', (e) => change(e.fires, 'webhook', { resultStatus: 'SKIPPED' }), /and may 0/],
    ['one sent for a fire that was never stored', (e) => drop(e.fires, 'webhook'), /no stored fire/],
  ],
  actions: [
    ['an unsafe one run twice', (e) => e.actionRuns.push({ deliveryId: 'unsafe' }), /unsafe .* 2 times/],
    ['an unsafe step run twice', (e) => e.actionRuns.push({ deliveryId: 'workflow_2' }), /workflow_2 .* 2 times/],
    ['a success that never ran', (e) => e.actionRuns.splice(0, 2), /safe succeeded, and never arrived/],
  ],
  'hand-overs': [
    ['a message stored twice', (e) => e.messages.push({ fireId: 'tick@10' }), /1 messages, and has 2/],
    ["a step's lost message", (e) => e.messages.pop(), /workflow should have 1 messages, and has 0/],
    ['a workflow started twice', (e) => e.runs.push({ ...e.runs[0], id: 'twin' }), /with 2 runs/],
  ],
  causes: [
    ['a webhook given up with tries left', (e) => end(e, 'webhook', 'UNKNOWN', 'OWNER_LOST'), /webhook .* try 1 of 3/],
    ['a safe action given up with tries left', (e) => end(e, 'safe', 'UNKNOWN', 'OWNER_LOST'), /safe .* try 1 of 3/],
    ["an agent's fire lost with a node", (e) => end(e, 'agent', 'UNKNOWN', 'OWNER_LOST'), /agent ended/],
    ['a failure that no receiver caused', (e) => [e.requests.shift(), end(e, 'webhook', 'FAILED')], /webhook ended/],
    ['a failure of an action that never throws', (e) => end(e, 'safe', 'FAILED'), /safe ended/],
    ['an overlap under ALLOW', (e) => change(e.fires, 'tick@60', { overlap: 'ALLOW' }), /tick@60 ended .* ALLOW/],
    ['a missed skip under FIRE_ONCE', (e) => end(e, 'tick@60', 'SKIPPED', 'MISSED'), /tick@60 ended/],
    ['a stop that nobody asked for', (e) => end(e, 'safe', 'UNKNOWN', 'CANCELLED'), /safe ended/],
    ['occurrences that FIRE_ALL dropped', (e) => change(e.fires, 'tick@50', { missed: 'FIRE_ALL' }), /counts 2/],
    [
      'a success with a step that never ran',
      (e) => Object.assign(e.runs[0].steps[1], { result: null }),
      /run is SUCCEEDED with/,
    ],
    ['a failed run whose steps all succeeded', (e) => change(e.runs, 'run', { status: 'FAILED' }), /run is FAILED/],
  ],
  graphs: [
    [
      'a step that ran without its failure',
      (e) => Object.assign(e.runs[0].steps[1], { when: 'FAILED' }),
      /against its condition/,
    ],
    [
      'a step kept from nowhere',
      (e) => Object.assign(e.runs[0].steps[0], { keptFromId: 'other' }),
      /had not succeeded/,
    ],
    ['a resume that repeats a success', (e) => change(e.fires, 'workflow', { retryOfId: 'workflow' }), /ran again/],
  ],
  events: [
    ['a gap', (e) => e.transitions.splice(2, 2), /Event 3 of fires is "e3.0" in the feed, .* got "e5.0"/],
    ['a missing end', (e) => e.transitions.pop(), /subscriber got nothing/],
    ['a repeat', (e) => e.transitions.splice(2, 0, e.transitions[1]), /Event 3 of fires/],
    ['two fires out of order', (e) => e.transitions.unshift(...e.transitions.splice(2, 2)), /Event 1 of fires/],
    ['jobs out of order', (e) => e.jobEvents.reverse(), /Event 1 of jobs/],
    ["a run's event twice", (e) => e.runEvents.push(e.runEvents[1]), /Event 3 of runs/],
    ['a transition never stored', (e) => neverStore(e, e.transitions), /tick@10 is FINISHED/],
    ["a job's creation never stored", (e) => neverStore(e, e.jobEvents), /job tick went through \["CREATED"\]/],
    ["a job's end never stored", (e) => change(e.jobs, 'job safe', { state: 'COMPLETED' }), /"CREATED","ENDED"/],
    ['a pause never stored', (e) => e.acknowledged.push({ ...e.acknowledged[0], action: 'PAUSE' }), /"PAUSED"/],
    ["a run's event never stored", (e) => neverStore(e, e.runEvents), /run is owed 2/],
    ["a confirmation's event never stored", (e) => neverStore(e, e.confirmationEvents), /conf is owed 2/],
    ["a message's event never stored", (e) => neverStore(e, e.messageEvents), /msg tick@10 is owed 1/],
  ],
  notifications: [
    ['a loss with none', (e) => drop(e.notifications, 'note unsafe'), /owed \["LOSS"\], and has \[\]/],
    ['a loss with two', (e) => e.notifications.push({ ...e.notifications[1], id: 'twin' }), /\["LOSS","LOSS"\]/],
    ['a skip with none', (e) => drop(e.notifications, 'note tick@60'), /owed \["SKIP"\]/],
    ['a failed run with none', (e) => change(e.runs, 'run', { status: 'FAILED' }), /workflow .* owed \["LOSS"\]/],
    ['a success with one', (e) => e.notifications.push({ id: 'x', kind: 'LOSS', fireId: 'safe' }), /safe .* owed \[\]/],
    ['one that the subscriber never got', (e) => e.notificationEvents.pop(), /got note unsafe 0 times/],
  ],
  tenants: [
    ["another's event", (e) => e.tenancy.heard[0].cursors.unshift('e1.0'), /fire event 1, and got "e1.0"/],
    ['a missing event', (e) => e.tenancy.heard[0].cursors.pop(), /fire event 2, and got nothing/],
    ['a claim under another name', (e) => Object.assign(e.claims[0], { tenant: 'bob' }), /claim named bob/],
    ["a fire at another's agent", (e) => Object.assign(e.claims[0], { serves: null }), /went to the service/],
    ["a message in another's conversation", (e) => change(e.messages, 'reply', { tenant: 'bob' }), /stored for bob/],
  ],
  replies: [
    ['a lost one', (e) => drop(e.messages, 'reply'), /and has \[\]/],
    ['one stored twice', (e) => e.messages.push({ ...find(e.messages, 'reply'), id: 'twin' }), /twin/],
    ["another run's", (e) => change(e.messages, 'reply', { text: 'other' }), /"other"/],
    ['one that is not linked', (e) => change(e.fires, 'agent', { messageId: null }), /owed \[\[null/],
    ['one for a failure', (e) => change(e.fires, 'agent', { resultStatus: 'FAILED' }), /owed \[\]/],
  ],
  erasure: [
    ['a row that is left', (e) => e.traces.push({ table: 'Fire', trace: 'erased-0' }), /Fire still holds erased-0/],
    ['a run without any', (e) => e.tenancy.erased.pop(), /No tenant was erased/],
  ],
  service: [
    ['an internal error', (e) => e.oddReplies.push(['INTERNAL_SERVER_ERROR', 2]), /2 times with INTERNAL/],
    ['a node that ended by itself', (e) => e.failures.push('node-1 ended'), /node-1 ended/],
    ['a kind of target with no success', (e) => drop(e.fires, 'command'), /No COMMAND target/],
  ],
}

test('a sound run passes, with its repeats, skips and losses', () => {
  expect(audit(soundEvidence())).toEqual({})
})

describe.each(Object.entries(violations))('the check of %s', (guarantee, cases) => {
  test.each(cases)('finds %s', (_, plant, finding) => {
    const evidence = soundEvidence()
    plant(evidence)
    expect(audit(evidence)[guarantee]).toContainEqual(expect.stringMatching(finding))
  })
})

test('a webhook may be lost on its last try, and fail once its receiver has refused it', () => {
  const evidence = soundEvidence()
  end(evidence, 'webhook', 'UNKNOWN', 'OWNER_LOST', { attempts: 3 })
  expect(audit(evidence).causes).toBeUndefined()
  end(evidence, 'webhook', 'FAILED', 'TARGET_ERROR')
  expect(audit(evidence).causes).toBeUndefined()
})

test('an occurrence from before a job was made may fire only while the clock stands there', () => {
  const evidence = soundEvidence()
  evidence.fires.push({ ...find(evidence.fires, 'tick@20'), id: 'early', scheduledFor: 0, createdAt: 5 })
  expect(audit(evidence).occurrences).toBeUndefined()
  change(evidence.fires, 'early', { createdAt: 25_000 })
  expect(audit(evidence).occurrences).toEqual([expect.stringMatching(/early.* too early/)])
})

test('a resume excuses one gap, and no more', () => {
  const evidence = soundEvidence()
  evidence.timetables[0].resumes = 1
  drop(evidence.fires, 'tick@10')
  expect(audit(evidence).occurrences).toBeUndefined()
  drop(evidence.fires, 'tick@50')
  expect(audit(evidence).occurrences).toHaveLength(1)
})
