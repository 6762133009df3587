import type { MissedPolicy, OverlapPolicy } from '../generated/graphql.ts'
import { SelectField, TextField, TimeField } from '../ui/fields.tsx'
import type { Fields } from '../ui/form.ts'
import type { Draft } from './draft.ts'

const MISSED: Record<MissedPolicy, string> = {
  FIRE_ONCE: 'Fire once, then carry on',
  FIRE_ALL: 'Fire every missed occurrence',
  SKIP: 'Skip what was missed',
}

const OVERLAP: Record<OverlapPolicy, string> = {
  SKIP: 'Skip the new fire',
  QUEUE: 'Queue the new fire',
  ALLOW: 'Run both',
  REPLACE: 'Stop the old run',
}

const count = { inputMode: 'numeric', placeholder: 'Default' } as const

export function PolicyFields({ form: { bind, values } }: { form: Fields<Draft> }) {
  return (
    <details className="card">
      <summary className="card-header">
        <h2>Policy and limits</h2>
        <small>Retries, overlaps, downtime and when to stop</small>
      </summary>
      <div className="card-body field-row">
        <SelectField label="After downtime" options={MISSED} {...bind('policy.missed')} />
        <SelectField label="If the last run is still going" options={OVERLAP} {...bind('policy.overlap')} />
        <TextField
          label="Attempts"
          hint="1 means at most once, even across a crash."
          {...count}
          {...bind('policy.maxAttempts')}
        />
        <TextField
          label="Jitter in seconds"
          hint="A steady delay of up to this, to spread load."
          {...count}
          {...bind('policy.jitterSeconds')}
        />
        <TextField
          label="Pause after losses"
          hint="This many in a row. 0 means never."
          {...count}
          {...bind('policy.pauseAfterLosses')}
        />
        <TextField
          label="Pause after seconds"
          hint="The losses must also have lasted this long."
          {...count}
          {...bind('policy.pauseAfterSeconds')}
        />
        <TextField
          label="Run limit"
          {...count}
          placeholder="None"
          hint="The job completes after this many runs."
          {...bind('maxRuns')}
        />
        <TimeField label="Expires" {...bind('expiresAt')} />
        {(values.target === 'AGENT' || values.target === 'COMMAND') && (
          <>
            <TextField
              label="Claim timeout in seconds"
              hint="How long a fire waits for an absent agent."
              {...count}
              {...bind('policy.claimTimeoutSeconds')}
            />
            <TextField
              label="Silence timeout in seconds"
              hint="How long a run may send no heartbeat."
              {...count}
              {...bind('policy.silenceTimeoutSeconds')}
            />
            <TextField
              label="Inactivity timeout in seconds"
              hint="How long it may make no progress. 0 turns this off."
              {...count}
              {...bind('policy.inactivityTimeoutSeconds')}
            />
          </>
        )}
        <TextField label="Dedupe key" placeholder="None" hint="No two live jobs share one." {...bind('dedupeKey')} />
      </div>
    </details>
  )
}
