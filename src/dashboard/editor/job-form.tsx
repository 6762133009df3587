import { ExceptFields } from './except-fields.tsx'
import './editor.css'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Problem } from '../api/action.ts'
import type { Form } from '../ui/form.ts'
import { Problems } from '../ui/notice.tsx'
import { Card } from '../ui/page.tsx'
import type { Draft } from './draft.ts'
import { readJob } from './input.ts'
import { LeaveGuard } from './leave-guard.tsx'
import { DESCRIPTION, OPENING_FIELDS, PolicyFields } from './policy-fields.tsx'
import { Preview, usePreview } from './preview.tsx'
import { ScheduleFields } from './schedule-fields.tsx'
import { SpecField } from './spec-field.tsx'
import { TargetFields } from './target-fields.tsx'

type JobFormProps = {
  form: Form<Draft>
  /** The job that is being edited. */
  jobId?: string
  action: { busy: boolean; setProblems: (problems: Problem[]) => void }
  submitLabel: string
  backTo: string
  /** Leaves out all that says when the job runs. */
  unscheduled?: boolean
  /** Stands in for the problems that belong to no field. */
  notice?: ReactNode
  onSave: (job: ReturnType<typeof readJob>['job']) => void
  children: ReactNode
}

export function JobForm(props: JobFormProps) {
  const { form, jobId, action, submitLabel, backTo, unscheduled, notice, onSave, children } = props

  function submit() {
    const { job, problems } = readJob(form.values)
    if (problems.length > 0) action.setProblems(problems)
    else onSave(job)
  }

  return (
    <form className="editor" {...form.props(submit)}>
      <div className="card card-body field-row">
        {OPENING_FIELDS.map((field) => (
          <SpecField key={field.name} form={form} field={field} />
        ))}
        <div className="whole-row">
          <SpecField form={form} field={DESCRIPTION} />
        </div>
      </div>
      {!unscheduled && <Timing form={form} jobId={jobId} />}
      <Card title="Target">
        <TargetFields form={form} />
      </Card>
      <PolicyFields form={form} />
      <div className="editor-footer stack">
        {notice || <Problems problems={form.otherProblems} />}
        <div className="actions end">
          {children}
          <Link href={backTo} className="button">
            Discard
          </Link>
          <button type="submit" className="button primary" disabled={action.busy}>
            {submitLabel}
          </button>
        </div>
      </div>
      {form.isChanged && <LeaveGuard />}
    </form>
  )
}

function Timing({ form, jobId }: Pick<JobFormProps, 'form' | 'jobId'>) {
  const preview = usePreview(form.values, jobId)
  return (
    <>
      <Card title="Schedule">
        <ScheduleFields form={form.withProblems(preview.problems)} />
      </Card>
      <ExceptFields form={form} problems={preview.problems} />
      <Preview preview={preview} />
    </>
  )
}
