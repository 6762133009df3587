// A workflow that has a command is for admins, as a command is.
import { isForAdmins } from '../job/target.ts'
import type { Principal, Workflow } from '../model.ts'
import { refuse } from '../refusal.ts'

export const isForAdminsOnly = ({ steps }: Workflow): boolean => steps.some(({ target }) => isForAdmins(target.kind))

/** Whether the principal may change the workflow, start it, or decide when and with what input a job does. */
export const mayUse = (principal: Principal | undefined, workflow: Workflow | null | undefined): boolean =>
  principal?.role === 'ADMIN' || !workflow || !isForAdminsOnly(workflow)

export function requireUse(principal: Principal, workflow: Workflow | null | undefined, field: string[]): void {
  if (mayUse(principal, workflow)) return
  const what = 'change it, start it, or create or change a job that starts it'
  refuse('FORBIDDEN', `The workflow “${workflow?.name}” runs a command, so only an admin may ${what}.`, field)
}
