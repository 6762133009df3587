import type * as Row from '../generated/client.ts'
import type { Except } from '../spec/except.ts'
import type { JobFields } from '../spec/job.ts'
import type { Policy } from '../spec/policy.ts'
import type { StepFields } from '../spec/step.ts'
import type { Blocks, LoadedCalendar } from './calendar/calendar.ts'
import type { Calls } from './call/call.ts'
import type { Plan } from './job/replan.ts'
import type { StepTarget, Target, TargetKind } from './job/target.ts'
import type { Schedule } from './schedule/index.ts'

export type {
  AuditAction,
  AuditEntry,
  Backfill,
  BackfillStatus,
  ChannelFormat,
  ConfirmationAction,
  FireStatus,
  Incident,
  IncidentEnding,
  JobState,
  Message,
  Mute,
  Notice,
  Notification,
  NotificationKind,
  Pool,
  ResultStatus,
  Role,
  RunWatch,
  TaskKind,
  TaskState,
  WorkflowRunStatus,
} from '../generated/client.ts'

/** A stored row with its JSON columns typed. */
type Typed<Stored, Columns> = Omit<Stored, keyof Columns> & Columns

export type { Policy }

/** What the author of a job decides. */
export interface Definition extends JobFields {
  schedule: Schedule
  except: Except | null
  /** Those that `except` names. They are no column: a locked job has them, and others must be given them. */
  calendars?: LoadedCalendar[]
  target: Target
  policy: Policy
}

export type GrantLevel = 'READ' | 'MANAGE'

export type JobVersion = Typed<Row.CronJob, Definition & { grants: Record<string, GrantLevel> }>

export type Lineage = Typed<Row.Lineage, { skips: number[] | null; plan: Plan | null; incident: IncidentState | null }>

export type Calendar = Typed<Row.Calendar, { blocks: Blocks }>

/** A version of a job, together with the state of its lineage. */
export type Job = JobVersion & Lineage

export const resultReasons = [
  'QUOTA',
  'PERMISSION',
  'TARGET_UNAVAILABLE',
  'TARGET_OFFLINE',
  'TARGET_ERROR',
  'TIMEOUT',
  'SCHEDULE_EXHAUSTED',
  'INVALID_INPUT',
  'OVERLAP',
  'MISSED',
  'CANCELLED',
  'OWNER_LOST',
  'WEDGED',
  'CONDITION',
] as const

export type ResultReason = (typeof resultReasons)[number]

export interface Result {
  status: Row.ResultStatus
  source: 'AGENT' | 'RUNTIME_FALLBACK' | 'SYSTEM'
  reason?: ResultReason
  /** Concluded from an agent's silence. */
  silent?: true
  /** Stopped by the overlap policy, which unlike a person's stop may be a sign of trouble. */
  replaced?: true
  /** Missed for want of a worker, not of a scheduler. */
  unclaimed?: true
  /** Skipped for its tenant's quota, not its agent's. */
  ofTenant?: true
  /** A webhook's receiver answered with a redirect. */
  redirected?: true
  /** Why a run passed over this step: for a failure before it, for want of one, or because the run was stopped. */
  passedOver?: 'FAILURE' | 'NO_FAILURE' | 'STOP'
  /** Skipped because someone other than an admin gave the job a workflow that has since gained a command. */
  forAdmins?: true
  /** A reference in its target had no value that could be used. */
  unfilled?: true
  /** Reported to a secret URL, or concluded from the lack of such a call. */
  call?: 'REPORTED' | 'NO_CALLBACK' | 'NO_PING' | 'NO_END' | 'UNHEARD'
  /** Of a command. Unlike the rest of its output, no content. */
  exitCode?: number
  /** Our own words, which never hold content. */
  summary?: string
  /** The words of the agent or action, which may hold content. */
  detail?: string
  output?: unknown
}

export type Fire = Typed<Row.Fire, { result: Result | null; lateResult: Result | null; calls: Calls | null }>

/** What a backfill is asked to run: the occurrences from `from` up to, and not including, `until`. */
export interface BackfillSpan {
  from: number
  until: number
  concurrency: number
  rerun: boolean
}

/** `id` is the one that the backfill will have, and `total` the count that the person is shown. */
export type BackfillRequest = BackfillSpan & { id: string; total: number }

export type Confirmation = Typed<Row.Confirmation, { backfill: BackfillRequest | null }>

/** The part of an incident that its job's next result depends on. It is replaced, never changed. */
export interface IncidentState extends Pick<Row.Incident, 'id' | 'kind' | 'losses' | 'flapping' | 'ending'> {
  /** In epoch milliseconds. */
  endsAt: number | null
}

export type Channel = Typed<Row.Channel, { kinds: Row.NotificationKind[] }>

export interface Push {
  channelId: string
  url: string
  body: string
  /** In every format that can say it, should the channel's change before this is sent. */
  bodies: Partial<Record<Row.ChannelFormat, string>>
}

export type Try = Typed<Row.Try, { result: Result }>

export type Task = Typed<Row.Task, { push: Push | null; target: Target | null }>

export interface Step extends StepFields {
  /** The names of the steps that must end first. */
  after: string[]
  target: StepTarget
  /** Where its policy differs from its job's. */
  ownPolicy?: Partial<Policy> | null
}

export type RunStep = Typed<
  Row.Step,
  {
    target: StepTarget
    ownPolicy: Partial<Policy> | null
    result: Result | null
    lateResult: Result | null
    calls: Calls | null
  }
>

export type Workflow = Typed<Row.Workflow, { steps: Step[] }>

export type Run = Typed<Row.WorkflowRun, { input: unknown }>

export type Principal = Typed<Row.Principal, { allowedTargets: TargetKind[]; recentFires: Record<number, number> }>

/** A row that belongs to a tenant or, with null, to the service. */
export interface Owned {
  tenantId: string | null
}

export interface Quotas {
  maxLiveJobs: number
  maxFiresPerHour: number | null
  maxRunning: number | null
  minIntervalSeconds: number
  allowedTargets: TargetKind[]
}

/** A tenant that has not been deleted, with the quotas that hold for it. */
export type Tenant = Typed<Row.Tenant, { key: string; quotas: Partial<Quotas>; recentFires: Record<number, number> }> &
  Quotas

/** A principal as it makes a request. Its `tenantId` says where it belongs, and `tenant` where it acts. */
export interface Actor extends Principal {
  /** Its own tenant, or the one that a person of the service has named. What it creates belongs there. */
  tenant: Tenant | null
  token: {
    /** Null for a kind of token that this service does not store. */
    hash: string | null
    expiresAt: Date | null
    /** Follows from the token, and from nothing that is stored. */
    secret?: string
  }
  /** For a tenant's agent: the agents of the service that it may target. */
  sharedAgentIds: string[]
  /** For a person of the service: the tenants that have been deleted, and whose rows are not all gone yet. */
  deletedTenantIds: string[]
}

export type Outage = [from: number, to: number]

export type Cluster = Typed<Row.Cluster, { outages: Outage[] }>

/** A fire, or one step of its run, with all that a transition needs. Its lineage is locked. */
export interface Work {
  /** The newest job of the lineage, whose status and counters the fire settles. */
  job: Job
  /** The job that the fire was made for, whose target and policy it keeps. */
  source: JobVersion
  fire: Fire
  run: Run | null
  /** All the steps of the run, in order. */
  steps: RunStep[]
  /** The step that this is the work of; null for the fire's own. */
  step: RunStep | null
  task: Task | null
}

export type OpenWork = Work & { task: Task }

export type PushWork = { task: Task & { push: Push } }

/** Any task, with what it is done for. */
export type TaskWork = OpenWork | PushWork
