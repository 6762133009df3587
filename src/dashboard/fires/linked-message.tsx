import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { Card } from '../ui/page.tsx'

const MessageFragment = graphql(`
  fragment LinkedMessage_message on Message { id conversationId text }
`)

export function LinkedMessage({ message }: { message: FragmentType<typeof MessageFragment> }) {
  const { conversationId, text } = readFragment(MessageFragment, message)
  return (
    <Card title="Message" aside={<span className="tag">{conversationId}</span>}>
      <p className="card-body prose">{text ?? <span className="muted">Your role cannot read the text.</span>}</p>
    </Card>
  )
}
