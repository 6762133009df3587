import { DirectiveLocation, GraphQLDirective, specifiedDirectives } from 'graphql'
import { builder } from '../builder.ts'
import { guardFields } from '../guard.ts'
import { requireSizes } from '../limits/cost.ts'
import './action.ts'
import './agent.ts'
import './attempt.ts'
import './audit.ts'
import './backfill.ts'
import './calendar.ts'
import './channel.ts'
import './confirmation.ts'
import './diagnosis.ts'
import './events.ts'
import './fire.ts'
import './grant.ts'
import './incident.ts'
import './job.ts'
import './job-mutations.ts'
import './jobs-file.ts'
import './label.ts'
import './lineage.ts'
import './log.ts'
import './message.ts'
import './node.ts'
import './notification.ts'
import './ping.ts'
import './pool.ts'
import './principal.ts'
import './scheduler.ts'
import './skip.ts'
import './statistics.ts'
import './tenant.ts'
import './tenant-mutations.ts'
import './forecast.ts'
import './many-jobs.ts'
import './view.ts'
import './workflow.ts'

/** Python's graphql-core 3.2 cannot read a schema that names this newer location, and nothing here uses it. */
const directives = specifiedDirectives.map((directive) => {
  const locations = directive.locations.filter((location) => location !== DirectiveLocation.DIRECTIVE_DEFINITION)
  return locations.length === directive.locations.length
    ? directive
    : new GraphQLDirective({ ...directive.toConfig(), locations })
})

export const schema = requireSizes(guardFields(builder.toSchema({ directives })))
