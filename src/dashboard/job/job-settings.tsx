import { useState } from 'react'
import { spec } from '../../client/definition.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { lookOf } from '../jobs/target-kinds.ts'
import { same } from '../ui/changes-to.ts'
import { Copyable, Fact, Facts } from '../ui/facts.tsx'
import { number } from '../ui/format.ts'
import { Card } from '../ui/page.tsx'
import { RelativeTime } from '../ui/time.tsx'
import {
  DefinitionFragment,
  masked,
  policySettings,
  type Settings,
  scheduleSettings,
  targetSettings,
} from './definition.ts'

const SettingsFragment = graphql(`
  fragment JobSettings_job on CronJob {
    runCount
    createdAt
    changedBy { id name }
    createdBy { id name }
    replacesCronJobId
    ...Definition_job
  }
`)

const VERBATIM = new Set(
  [...spec.schedules, ...spec.targets].flatMap(({ fields }) =>
    fields.filter(({ code }) => code).map(({ label }) => label),
  ),
)

const LONG_CODE = 50

export function SettingFacts({ settings }: { settings: Settings }) {
  return Object.entries(settings).map(([label, value]) => (
    <Fact key={label} label={label} long={VERBATIM.has(label) && String(value).length > LONG_CODE}>
      {value && (VERBATIM.has(label) ? <code>{value}</code> : value)}
    </Fact>
  ))
}

/** A URL's password and query values are often secrets, and this page is often on show. */
export function TargetFacts({ settings }: { settings: Settings }) {
  const [shown, setShown] = useState(false)
  const hidden = Object.fromEntries(Object.entries(settings).map(([label, value]) => [label, masked(label, value)]))
  return (
    <Facts>
      <SettingFacts settings={shown ? settings : hidden} />
      <Fact label="Secrets">
        {!same(hidden, settings) && (
          <button type="button" className="button small" onClick={() => setShown(!shown)}>
            {shown ? 'Hide them again' : 'Show hidden values'}
          </button>
        )}
      </Fact>
    </Facts>
  )
}

export function JobSettings(props: { job: FragmentType<typeof SettingsFragment> }) {
  const job = readFragment(SettingsFragment, props.job)
  const definition = readFragment(DefinitionFragment, job)
  const { label, icon: Icon } = lookOf(definition.target)

  return (
    <>
      <Card
        title="Target"
        aside={
          <small className="inline">
            <Icon /> {label}
          </small>
        }
      >
        <TargetFacts settings={targetSettings(definition)} />
      </Card>
      <Card title="Settings">
        <Facts>
          <SettingFacts settings={{ ...scheduleSettings(definition), ...policySettings(definition) }} />
        </Facts>
        <Facts>
          <Fact label="Runs so far">{number(job.runCount)}</Fact>
          <Fact label="Owner">{job.createdBy.name}</Fact>
          <Fact label={job.replacesCronJobId ? 'Edited' : 'Created'}>
            <RelativeTime at={job.createdAt} /> by {job.changedBy.name}
          </Fact>
          <Fact label="Dedupe key">{definition.dedupeKey}</Fact>
          <Fact label="Id">
            <Copyable text={definition.id} label="the job’s id" />
          </Fact>
        </Facts>
      </Card>
    </>
  )
}
