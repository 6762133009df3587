// A job or a step is checked before the things exist that its file is about to make.
import type { CronJobPatch } from '../generated/graphql.ts'
import { type IsPending, isAboutRunnerToBe, TO_BE } from './to-input.ts'

type Definition = Pick<CronJobPatch, 'target' | 'except' | 'policy'>

export const namesCalendarToBe = (except: Definition['except']): boolean =>
  except?.calendarIds?.includes(TO_BE) === true

/** Whether a refusal says no more than that such a thing is missing. */
export function isAboutWhatIsToBe(
  { target, except, policy }: Definition,
  field: string[] | null | undefined,
  isPending: IsPending,
): boolean {
  if (field?.includes('calendarIds')) return namesCalendarToBe(except)
  if (field?.at(-1) === 'workflowId') return target?.workflow?.workflowId === TO_BE
  return field?.at(-1) === 'pool' ? isPending('pools', policy?.pool) : isAboutRunnerToBe(target, field)
}
