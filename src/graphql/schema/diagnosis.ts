import { diagnoseFire, diagnoseJob, type FireAndRun } from '../../domain/alert/diagnosis.ts'
import type { Diagnosis as Shape } from '../../domain/alert/explanations.ts'
import { isAtWork } from '../../domain/fire/results.ts'
import { plannedNextFire } from '../../domain/job/replan.ts'
import { isBusy } from '../../domain/job/status.ts'
import type * as Model from '../../domain/model.ts'
import { stepToTellOf } from '../../domain/workflow/diagnosis.ts'
import { builder, enumOf } from '../builder.ts'
import { type Loaders, required } from '../loaders.ts'
import { withCalendars } from '../timing.ts'
import { CronJob, Fire } from './refs.ts'

const DiagnosisStage = enumOf('DiagnosisStage', 'Where the first thing wrong was found.', {
  HEALTHY: 'Nothing is wrong.',
  STATUS: 'The job is paused, a draft, or has ended other than by completing.',
  SCHEDULE: 'No scheduler is serving the job on time.',
  FIRE: 'The occurrence was skipped or is held back.',
  DELIVERY: 'The fire did not reach its target, or was refused by it.',
  RESULT: 'The work was begun, and did not succeed or has not been heard from.',
})

const Diagnosis = builder.objectRef<Shape>('Diagnosis').implement({
  description: 'The answer to "did it run, and if not, why?". It holds no content.',
  fields: (t) => ({
    stage: t.expose('stage', { type: DiagnosisStage }),
    summary: t.exposeString('summary', { description: 'What happened, in a sentence.' }),
    hint: t.exposeString('hint', { nullable: true, description: 'The next step. Null when nothing is wrong.' }),
  }),
})

async function withRun(load: Loaders, fire: Model.Fire): Promise<FireAndRun> {
  const run = await load.run(fire.workflowRunId)
  // Steps can be large, and add nothing to a run that succeeded.
  const steps = await load.steps(run?.status === 'SUCCEEDED' ? null : run)
  return {
    fire,
    run,
    steps,
    wait: await load.wait(isAtWork({ fire, run, steps }) ? (stepToTellOf(steps) ?? fire).id : null),
  }
}

builder.objectField(CronJob, 'diagnosis', (t) =>
  t.field({
    type: Diagnosis,
    description: 'Walks status, schedule, fire, delivery and result, and stops at the first thing wrong.',
    async resolve(job, _, context) {
      const { find, load, now } = context
      const [recent, oldestOpen, scheduler] = await Promise.all([
        find.recentFires(job, now),
        job.troubledFireId ? find.fire(job.troubledFireId) : isBusy(job) && find.oldestOpenFire(job.lineageId),
        find.scheduler(),
      ])
      // A stuck fire may lie behind any number of skips that it has caused.
      const fires = oldestOpen ? [...recent, oldestOpen] : [...recent]
      // A monitor's loss may lie behind any number of fires that are still within their grace.
      if (job.target.kind === 'PING' && !recent.some(({ result }) => result))
        fires.push(...(await find.newestFinishedFire(job)))
      const history = await Promise.all(fires.map((fire) => withRun(load, fire)))
      return withCalendars(job, load, (job) =>
        diagnoseJob({ ...job, nextFireAt: plannedNextFire(job, now) }, history, scheduler, now),
      )
    },
  }),
)

builder.objectField(Fire, 'diagnosis', (t) =>
  t.field({
    type: Diagnosis,
    description: 'How this fire, or its linked run, stands or ended, and what to do about it.',
    resolve: async (fire, _, { load, now }) =>
      diagnoseFire(await withRun(load, fire), await required(load.job(fire.cronJobId)), now),
  }),
)
