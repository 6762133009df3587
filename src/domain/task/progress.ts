// What differs between the work of a fire and that of a step. All other rules treat the two alike.
import type { Changes } from '../changes.ts'
import { moveFire } from '../fire/fire.ts'
import type { Work } from '../model.ts'
import { noteRunChange } from '../workflow/run.ts'

export function saveProgress(changes: Changes, { fire, run, step }: Work): void {
  if (!run || !step) changes.fires.change(fire)
  else {
    changes.steps.change(step)
    noteRunChange(changes, run)
  }
}

export function markRunning(changes: Changes, work: Work): void {
  saveProgress(changes, work)
  if (work.run) work.run.status = 'RUNNING'
  else moveFire(changes, work.fire, 'RUNNING')
}
