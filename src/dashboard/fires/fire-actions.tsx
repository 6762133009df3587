import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { GatedButton } from '../inbox/gated-button.tsx'

const ActionsFragment = graphql(`
  fragment FireActions_fire on Fire { id availableActions }
`)

const StopFire = graphql(`
  mutation StopFire($input: FireActionInput!) {
    payload: stopFire(input: $input) { ...GatedButton_payload userErrors { message } }
  }
`)

const RetryFire = graphql(`
  mutation RetryFire($input: FireActionInput!) {
    payload: retryFire(input: $input) { ...GatedButton_payload userErrors { message } }
  }
`)

export function FireActions({ fire }: { fire: FragmentType<typeof ActionsFragment> }) {
  const { id, availableActions } = readFragment(ActionsFragment, fire)
  return (
    <>
      <GatedButton
        action="RETRY_FIRE"
        offered={availableActions.includes('RETRY')}
        mutation={RetryFire}
        input={{ id }}
      />
      <GatedButton action="STOP_FIRE" offered={availableActions.includes('STOP')} mutation={StopFire} input={{ id }} />
    </>
  )
}
