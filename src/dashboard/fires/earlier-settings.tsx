import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { GatedButton } from '../inbox/gated-button.tsx'
import { dayAndTime } from '../ui/format.ts'
import { Notice } from '../ui/notice.tsx'
import { RetryFire } from './fire-actions.tsx'

const SettingsFragment = graphql(`
  fragment EarlierSettings_fire on Fire {
    id
    status
    scheduledFor
    availableActions
    delivery { lastError }
    cronJob { id target { description } current { id target { description } } }
  }
`)

/** Says so while a fire is tried again with the settings that its job had before an edit. */
export function EarlierSettings({ fire }: { fire: FragmentType<typeof SettingsFragment> }) {
  const { id, status, scheduledFor, availableActions, delivery, cronJob } = readFragment(SettingsFragment, fire)
  const { current } = cronJob
  if (status !== 'RUNNING' || !delivery.lastError || cronJob.id === current.id) return null
  const subject = `fire for ${dayAndTime(scheduledFor)}`
  const tryNow = availableActions.length > 0 && (
    <GatedButton
      action="RETRY_FIRE"
      label="Try now with the new settings"
      offered={availableActions.includes('RETRY')}
      mutation={RetryFire}
      input={{ id }}
      summary={`Stop the ${subject}, and try it now with the new settings: ${current.target.description}. Any work that it did may be done again.`}
    />
  )
  return (
    <Notice
      tone="warning"
      title={`The ${subject} still uses the earlier settings`}
      action={tryNow && <div className="actions">{tryNow}</div>}
    >
      An edit holds for new fires. This one goes on as it began: {cronJob.target.description}.
    </Notice>
  )
}
