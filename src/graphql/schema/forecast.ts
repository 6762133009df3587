import { forecast } from '../../domain/job/forecast.ts'
import { builder } from '../builder.ts'
import { withCalendars } from '../timing.ts'
import { CronJob } from './refs.ts'

builder.objectField(CronJob, 'forecast', (t) =>
  t.intList({
    cost: 24,
    description: 'How many occurrences will fire in each of the next 24 hours, counted from now.',
    resolve: (job, _, { load, now }) => withCalendars(job, load, (job) => forecast(job, now)),
  }),
)
