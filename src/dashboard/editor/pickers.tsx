import { type ReactNode, useState } from 'react'
import { type CombinedError, type TypedDocumentNode, useQuery } from 'urql'
import { Link } from 'wouter'
import { explain } from '../api/client.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { SelectField } from '../ui/fields.tsx'
import type { Binding } from '../ui/form.ts'
import { json, nameWithId } from '../ui/format.ts'

const AgentsQuery = graphql(`
  query AgentOptions($after: String) {
    options: principals(role: AGENT, includeTenants: false, first: 100, after: $after) { nodes { id name shared } pageInfo { hasNextPage endCursor } }
  }
`)

const SharedAgentsQuery = graphql(`
  query SharedAgentOptions { sharedAgents { id name } }
`)

const WorkflowsQuery = graphql(`
  query WorkflowOptions($after: String) {
    options: workflows(first: 100, after: $after) { nodes { id name } pageInfo { hasNextPage endCursor } }
  }
`)

const ActionsQuery = graphql(`
  query ActionOptions {
    actions { name description inputSchema }
  }
`)

type Option = { id: string; name: string; shared?: boolean }
type OptionPage = { options: { nodes: Option[]; pageInfo: { hasNextPage: boolean; endCursor?: string | null } } }

/** Reads a connection to its end: what is not in the list cannot be chosen. */
function useOptions(query: TypedDocumentNode<OptionPage, { after?: string | null }>, pause = false) {
  const [earlier, setEarlier] = useState<OptionPage['options'][]>([])
  const after = earlier.at(-1)?.pageInfo.endCursor
  const [{ data, error }] = useQuery({ query, variables: { after }, pause, requestPolicy: 'network-only' })
  const page = data?.options.pageInfo.endCursor === after ? undefined : data?.options
  if (page?.pageInfo.hasNextPage) setEarlier([...earlier, page])
  return { options: data && [...earlier, data.options].flatMap(({ nodes }) => nodes), failure: error }
}

type PickerProps = Binding<string> & {
  label: string
  options?: Option[]
  failure?: CombinedError
  none: ReactNode
  hint?: string | null
}

function Picker({ options, failure, none, hint, error, ...select }: PickerProps) {
  const sorted = options?.toSorted((a, b) => a.name.localeCompare(b.name)) ?? []
  const namesakes = Map.groupBy(sorted, ({ name }) => name)
  const names = Object.fromEntries(
    sorted.map((option) => [option.id, namesakes.get(option.name)?.length === 1 ? option.name : nameWithId(option)]),
  )
  const gone = options && select.value && !(select.value in names)
  return (
    <SelectField
      required
      options={{
        '': options ? 'Choose…' : 'Loading…',
        ...names,
        ...(gone && { [select.value]: 'No longer available' }),
      }}
      hint={options?.length === 0 ? none : hint}
      error={error ?? (failure && explain(failure))}
      {...select}
    />
  )
}

export function AgentPicker({ ownOnly, ...props }: Binding<string> & { label: string; ownOnly?: boolean }) {
  const viewer = useViewer()
  // An agent cannot list the others.
  const self = viewer.role === 'AGENT'
  const all = useOptions(AgentsQuery, self)
  const [{ data, error }] = useQuery({ query: SharedAgentsQuery, pause: ownOnly || !viewer.tenant })
  const shared = data?.sharedAgents.map(({ id, name }) => ({ id, name: `${name} (shared)` })) ?? []
  const own = self ? [viewer] : all.options?.filter(({ shared }) => !(viewer.tenant && shared))
  return (
    <Picker
      options={own && [...own, ...shared]}
      failure={all.failure ?? error}
      none={viewer.home ? 'There are no agents yet.' : 'There are no agents yet. An admin adds them under Admin.'}
      {...props}
    />
  )
}

export function WorkflowPicker(props: Binding<string>) {
  const none = (
    <>No workflow has been saved yet. {useViewer().mayApprove && <Link href="/workflows/new">Make one first.</Link>}</>
  )
  return <Picker label="Workflow" {...useOptions(WorkflowsQuery)} none={none} {...props} />
}

export function ActionPicker(props: Binding<string>) {
  const [{ data, error }] = useQuery({ query: ActionsQuery })
  const chosen = data?.actions.find(({ name }) => name === props.value)
  return (
    <>
      <Picker
        label="Action"
        options={data?.actions.map(({ name }) => ({ id: name, name }))}
        failure={error}
        none="No actions are registered on this server."
        hint={chosen?.description}
        {...props}
      />
      {chosen?.inputSchema != null && (
        <details>
          <summary>Schema of the input</summary>
          <pre>{json(chosen.inputSchema)}</pre>
        </details>
      )}
    </>
  )
}
