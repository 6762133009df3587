import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { GatedButton } from '../inbox/gated-button.tsx'
import { useViewer } from '../shell/viewer.ts'
import { dayAndTime } from '../ui/format.ts'
import { useEverOffered } from '../ui/in-place.ts'

const ActionsFragment = graphql(`
  fragment FireActions_fire on Fire { id availableActions scheduledFor cronJob { id name } }
`)

const StopFire = graphql(`
  mutation StopFire($input: FireActionInput!) {
    payload: stopFire(input: $input) { ...GatedButton_payload userErrors { message } }
  }
`)

export const RetryFire = graphql(`
  mutation RetryFire($input: FireActionInput!) {
    payload: retryFire(input: $input) { ...GatedButton_payload userErrors { message } }
  }
`)

export function FireActions({ fire }: { fire: FragmentType<typeof ActionsFragment> }) {
  const { id, availableActions, scheduledFor, cronJob } = readFragment(ActionsFragment, fire)
  const { mayCreate } = useViewer()
  const subject = `the fire of “${cronJob.name}” for ${dayAndTime(scheduledFor)}`
  const wasOpen = useEverOffered(availableActions.includes('STOP'))
  if (!useEverOffered(availableActions.length > 0) || !mayCreate) return null
  return (
    <>
      <GatedButton
        action="RETRY_FIRE"
        offered={availableActions.includes('RETRY')}
        mutation={RetryFire}
        input={{ id }}
        summary={`Retry ${subject}, with the job’s current target. Any work that the first one did may be done again.`}
      />
      {wasOpen && (
        <GatedButton
          action="STOP_FIRE"
          offered={availableActions.includes('STOP')}
          mutation={StopFire}
          input={{ id }}
          summary={`Stop ${subject}. What it has already done is not undone.`}
        />
      )}
    </>
  )
}
