// A job's life as the docs tell it, with none of the server's code. Time is in whole hours, and "now" is
// just after the hour. Each method returns the code of its refusal, if it is refused.

const isOpen = ({ state }) => ['HELD', 'PENDING', 'RUNNING'].includes(state)
/** A fire that was handed off has ended, but counts for overlap until its run has too. */
const isAtWork = (fire) => isOpen(fire) || fire.run === 'RUNNING'
const isSkip = ({ state }) => state.startsWith('SKIPPED')

/** Further than any generated schedule looks ahead. */
const HORIZON = 48
export const PAUSE_AFTER_LOSSES = 2
/** The workflow's steps that wait for an answer. */
export const STEPS = ['first', 'last']

export class ModelJob {
  version = 1
  /** Rises with every change of version, replacements included. */
  changes = 0
  fires = []
  failures = 0
  skips = 0

  /** `definition` is { schedule: { first, every, endAt }, expiresAt, maxRuns, target, missed, overlap }. */
  constructor(
    readonly clock,
    public definition,
    public state,
  ) {}

  get isLive() {
    return ['ACTIVE', 'PAUSED', 'DRAFT'].includes(this.state)
  }

  get open() {
    return this.fires.filter((fire) => !fire.manual && isOpen(fire))
  }

  /** Those that wait for their agent's report or their receiver's answer. */
  get running() {
    return this.fires.filter(({ state, run }) => state === 'RUNNING' || run === 'RUNNING')
  }

  get #atWork() {
    return this.fires.filter((fire) => !fire.manual && isAtWork(fire))
  }

  get runCount() {
    return this.fires.filter((fire) => !fire.manual && !isSkip(fire)).length
  }

  get status() {
    if (this.state === 'ACTIVE' && this.open.length > 0) return 'FIRING'
    return this.state === 'DRAFT' ? 'ACTIVE' : this.state
  }

  get nextFireAt() {
    return this.state === 'ACTIVE' ? this.upcoming() : null
  }

  upcoming(definition = this.definition) {
    const { now } = this.clock
    return (this.#hasRunsLeft() ? occurrences(definition, now, now + HORIZON)[0] : null) ?? null
  }

  setEnabled(enabled) {
    if (!this.isLive) return 'JOB_TERMINAL'
    if (enabled === (this.state === 'ACTIVE')) return
    if (!enabled) return this.#halt('PAUSED')
    if (this.upcoming() === null) return 'NO_FUTURE_OCCURRENCE'
    this.failures = this.skips = 0
    this.#become('ACTIVE')
  }

  update(schedule = this.definition.schedule) {
    if (!this.isLive) return 'JOB_TERMINAL'
    const definition = { ...this.definition, schedule }
    const isNew = JSON.stringify(schedule) !== JSON.stringify(this.definition.schedule)
    if (isNew && this.upcoming(definition) === null) return 'NO_FUTURE_OCCURRENCE'
    Object.assign(this, { definition, version: 1, changes: this.changes + 1 })
  }

  obstacleTo(action) {
    if (!this.isLive) return 'JOB_TERMINAL'
    const wouldOverlap = this.definition.overlap !== 'ALLOW' && this.fires.some(isAtWork)
    if (action === 'runCronJobNow' && (this.status === 'FIRING' || wouldOverlap)) return 'JOB_FIRING'
  }

  carryOut(action) {
    if (action === 'cancelCronJob') this.#halt('CANCELLED')
    else this.#start(this.#add({ at: this.clock.now, manual: true }))
  }

  /** The clock has moved on from `since`. */
  serve(since) {
    const { missed, expiresAt } = this.definition
    const { now } = this.clock
    const due = this.state === 'ACTIVE' ? occurrences(this.definition, since, now) : []
    const onTime = due.filter((at) => at === now)
    if (expiresAt !== null && expiresAt <= now) this.#fireNewest(due, 'SCHEDULE_EXHAUSTED')
    else if (missed === 'FIRE_ALL') for (const at of due) this.#fireNewest([at])
    else if (missed === 'FIRE_ONCE') this.#fireNewest(due)
    else {
      this.#fireNewest(due.slice(0, due.length - onTime.length), 'MISSED')
      this.#fireNewest(onTime)
    }
    this.#settle()
  }

  report(fire, status) {
    if (fire.run) this.#finishStep(fire, status)
    else this.#finish(fire, status)
    this.#settle()
    if (this.state === 'ACTIVE' && !fire.manual && this.failures >= PAUSE_AFTER_LOSSES) this.#halt('PAUSED')
    this.#startHeld()
  }

  /** A worker has come back after an hour or more. */
  workerReturns() {
    if (this.definition.missed !== 'SKIP') return
    const isStale = (fire) => fire.state === 'PENDING' && fire.at < this.clock.now
    for (const fire of this.open.filter(isStale)) {
      this.#finish(fire, 'SKIPPED MISSED')
      this.#settle()
    }
    this.#startHeld()
  }

  #startHeld() {
    const open = this.fires.filter(isAtWork)
    if (open.length > 0 && open.every(({ state }) => state === 'HELD')) this.#start(open[0])
    this.#settle()
  }

  #hasRunsLeft() {
    return this.runCount < (this.definition.maxRuns ?? Infinity)
  }

  #add(fields) {
    const fire = { manual: false, missed: 0, state: 'HELD', ...fields }
    this.fires.push(fire)
    return fire
  }

  #fireNewest(times, skip = null) {
    if (times.length === 0 || !this.#hasRunsLeft()) return
    const { overlap } = this.definition
    if (!skip && overlap === 'REPLACE') for (const old of this.#atWork) this.#stop(old)
    // Time moves by the hour, so a fire that is still unclaimed has seen no worker for that long.
    else if (!skip && this.fires.some(({ state }) => state === 'PENDING')) {
      for (const old of this.open) if (old.state !== 'RUNNING') this.#finish(old, 'SKIPPED MISSED')
    }
    const before = this.#atWork
    const isFree = overlap === 'ALLOW' || !this.fires.some(isAtWork)
    const fire = this.#add({ at: times.at(-1), missed: times.length - 1 })
    const isFull = before.length > 0 && (overlap === 'SKIP' || before.some(({ state }) => state === 'HELD'))
    if (skip || (!isFree && isFull)) this.#finish(fire, `SKIPPED ${skip ?? 'OVERLAP'}`)
    else if (isFree) this.#start(fire)
  }

  #start(fire) {
    const { target } = this.definition
    if (target === 'message') this.#finish(fire, 'SUCCESS')
    if (target === 'agent') fire.state = 'PENDING'
    if (target === 'webhook') fire.state = 'RUNNING'
    if (target === 'workflow') this.#finish(Object.assign(fire, { run: 'RUNNING', step: STEPS[0] }), 'HANDED_OFF')
  }

  #stop(fire) {
    if (fire.run) fire.run = 'CANCELLED'
    else this.#finish(fire, fire.state === 'RUNNING' ? 'UNKNOWN CANCELLED' : 'SKIPPED CANCELLED')
  }

  #finishStep(fire, result) {
    if (result === 'SUCCESS' && fire.step !== STEPS.at(-1)) fire.step = STEPS[STEPS.indexOf(fire.step) + 1]
    else {
      fire.run = result === 'SUCCESS' ? 'SUCCEEDED' : 'FAILED'
      if (!fire.manual) this.#count(result)
    }
  }

  #count(result) {
    if (result === 'SUCCESS') this.failures = this.skips = 0
    if (result.startsWith('FAILED')) this.failures++
    if (result.startsWith('SKIPPED')) this.skips++
  }

  #finish(fire, result) {
    fire.state = result
    if (fire.manual) return
    this.#count(result)
    const { first, every } = this.definition.schedule
    if (!this.isLive || every !== null || first !== fire.at) return
    if (['SUCCESS', 'HANDED_OFF'].includes(result)) this.#become('COMPLETED')
    else if (this.state === 'ACTIVE' && result !== 'SKIPPED SCHEDULE_EXHAUSTED') this.#become('FAILED')
  }

  #halt(state) {
    this.#become(state)
    for (const fire of this.open) if (fire.state !== 'RUNNING') this.#stop(fire)
    this.#settle()
  }

  #settle() {
    if (!this.isLive || this.state === 'DRAFT' || this.open.length > 0) return
    if (!this.#hasRunsLeft()) this.#become('COMPLETED')
    else if (deadlineOf(this.definition) <= this.clock.now) this.#become('EXPIRED')
  }

  #become(state) {
    Object.assign(this, { state, version: this.version + 1, changes: this.changes + 1 })
  }
}

const deadlineOf = ({ schedule, expiresAt }) => Math.min(schedule.endAt ?? Infinity, expiresAt ?? Infinity)

function occurrences(definition, after, until) {
  const { first, every } = definition.schedule
  const hours = Array.from({ length: until - after }, (_, index) => after + 1 + index)
  return hours.filter((at) => at >= first && (at - first) % (every ?? Infinity) === 0 && at < deadlineOf(definition))
}
