import type { ReactNode } from 'react'
import type { TargetKind } from '../generated/graphql.ts'
import { TARGET_KINDS } from '../jobs/target-kinds.ts'
import { useViewer } from '../shell/viewer.ts'
import { Choice, SelectField, TextArea, TextField } from '../ui/fields.tsx'
import type { Binding, Fields } from '../ui/form.ts'
import { keysOf } from '../ui/url-state.ts'
import type { Draft } from './draft.ts'
import { ActionPicker, AgentPicker, WorkflowPicker } from './pickers.tsx'
import { SecretsField } from './secrets-field.tsx'

const METHODS = { POST: 'POST', GET: 'GET', PUT: 'PUT', PATCH: 'PATCH', DELETE: 'DELETE' }

function JsonField(props: Binding<string> & { label: string }) {
  return <TextArea className="mono" spellCheck={false} placeholder="{ }" hint="Optional JSON." {...props} />
}

function TimeoutField(props: Binding<string>) {
  return <TextField label="Timeout in seconds" inputMode="numeric" placeholder="Default" {...props} />
}

const FIELDS: Record<TargetKind, (form: Fields<Draft>) => ReactNode> = {
  WEBHOOK: ({ bind, values }) => (
    <>
      <TextField
        label="URL"
        inputMode="url"
        required
        placeholder="https://example.com/hooks/backup"
        {...bind('target.webhook.url')}
      />
      <div className="field-row">
        <SelectField
          label="Method"
          options={{ ...METHODS, [values['target.webhook.method']]: values['target.webhook.method'] }}
          {...bind('target.webhook.method')}
        />
        <TimeoutField {...bind('target.webhook.timeoutSeconds')} />
      </div>
      <SecretsField label="Headers" noun="header" {...bind('target.webhook.headers')} />
      <JsonField label="Payload" {...bind('target.webhook.payload')} />
    </>
  ),
  COMMAND: ({ bind }) => (
    <>
      <div className="field-row">
        <AgentPicker label="Runner" {...bind('target.command.agentId')} />
        <TimeoutField {...bind('target.command.timeoutSeconds')} />
      </div>
      <TextArea
        label="Shell command"
        className="mono"
        spellCheck={false}
        required
        {...bind('target.command.command')}
      />
      <SecretsField label="Environment" noun="variable" {...bind('target.command.env')} />
      <TextArea label="Standard input" className="mono" hint="Optional." {...bind('target.command.stdin')} />
    </>
  ),
  AGENT: ({ bind }) => (
    <>
      <AgentPicker label="Agent" {...bind('target.agent.agentId')} />
      <TextArea label="Prompt" required {...bind('target.agent.message')} />
      <JsonField label="Payload" {...bind('target.agent.payload')} />
    </>
  ),
  MESSAGE: ({ bind }) => (
    <>
      <TextField label="Conversation" required placeholder="team-standup" {...bind('target.message.conversationId')} />
      <TextArea label="Text" required {...bind('target.message.text')} />
    </>
  ),
  ACTION: ({ bind }) => (
    <>
      <ActionPicker {...bind('target.action.name')} />
      <JsonField label="Input" {...bind('target.action.input')} />
    </>
  ),
  WORKFLOW: ({ bind }) => (
    <>
      <WorkflowPicker {...bind('target.workflow.workflowId')} />
      <JsonField label="Input" {...bind('target.workflow.input')} />
    </>
  ),
}

export function TargetFields({ form }: { form: Fields<Draft> }) {
  const { allowedTargets, role } = useViewer()
  const kind = form.values.target
  // An agent may always target itself.
  const allowed = new Set([kind, ...allowedTargets, role === 'AGENT' && 'AGENT'])
  const offered = keysOf(TARGET_KINDS).filter((other) => allowed.has(other))
  const KindFields = FIELDS[kind]
  return (
    <div className="card-body stack">
      <Choice
        label="Kind of target"
        options={TARGET_KINDS}
        only={offered}
        hint={TARGET_KINDS[kind].purpose}
        {...form.bind('target')}
      />
      <KindFields {...form} />
    </div>
  )
}
