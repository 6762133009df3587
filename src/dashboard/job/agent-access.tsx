import { useState } from 'react'
import { useAction } from '../api/action.ts'
import { useSteadyQuery } from '../api/live-query.ts'
import { AgentPicker } from '../editor/pickers.tsx'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { useOtherOwner } from '../tenants/owner.tsx'
import { Dialog, DialogButtons } from '../ui/dialog.tsx'
import { Fact, Facts } from '../ui/facts.tsx'
import { Choice } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { Problems } from '../ui/notice.tsx'
import { Card } from '../ui/page.tsx'

const AccessFragment = graphql(`
  fragment AgentAccess_job on CronJob { id ...Owner_job grants { level agent { id name } } }
`)

const AnyAgent = graphql(`
  query AnyAgent { principals(role: AGENT, includeTenants: false, first: 1) { nodes { id } } }
`)

const SetGrant = graphql(`
  mutation SetGrant($input: SetGrantInput!) {
    payload: setGrant(input: $input) { cronJob { id } userErrors { field message } }
  }
`)

const LEVELS = {
  READ: { label: 'Read', hint: 'It sees the job, with its fires, messages and runs.' },
  MANAGE: { label: 'Manage', hint: 'It may also edit and pause the job, and ask to run or cancel it.' },
  NONE: {
    label: 'None',
    hint: 'The agent that made the job still manages it, and the one that it targets still reads it.',
  },
}

/** Someone who has no agents sees nothing. */
export function AgentAccess({ job }: { job: FragmentType<typeof AccessFragment> }) {
  const access = readFragment(AccessFragment, job)
  const { id, grants } = access
  // A tenant's agents are listed only inside it.
  const isElsewhere = Boolean(useOtherOwner(access))
  const mayChange = useViewer().mayApprove && !isElsewhere
  const { data } = useSteadyQuery({ query: AnyAgent, pause: !mayChange, requestPolicy: 'cache-and-network' })
  const [changing, setChanging] = useState(false)
  if (grants.length === 0 && !(mayChange && data?.principals.nodes.length)) return null
  const change = (
    <button type="button" className="button small" onClick={() => setChanging(true)}>
      Change
    </button>
  )
  return (
    <Card title="Agent access" aside={mayChange && change}>
      <Facts>
        {grants.map(({ agent, level }) => (
          <Fact key={agent.id} label={LEVELS[level].label}>
            {agent.name}
          </Fact>
        ))}
        <Fact label="Agents">{grants.length === 0 && 'None can see this job'}</Fact>
      </Facts>
      {changing && <GrantDialog cronJobId={id} onClose={() => setChanging(false)} />}
    </Card>
  )
}

function GrantDialog({ cronJobId, onClose }: { cronJobId: string; onClose: () => void }) {
  const save = useAction(SetGrant)
  const form = useForm({ agentId: '', level: 'READ' as keyof typeof LEVELS }, save.problems)
  const { agentId, level } = form.values

  async function submit() {
    if (await save.run({ input: { cronJobId, agentId, level: level === 'NONE' ? null : level } })) onClose()
  }

  return (
    <Dialog title="Change an agent’s access" onClose={onClose}>
      <form className="stack" {...form.props(submit)}>
        <AgentPicker label="Agent" ownOnly {...form.bind('agentId')} />
        <Choice label="Access" options={LEVELS} hint={LEVELS[level].hint} {...form.bind('level')} />
        <Problems problems={form.otherProblems} />
        <DialogButtons confirm="Save" busy={save.busy} onClose={onClose} />
      </form>
    </Dialog>
  )
}
