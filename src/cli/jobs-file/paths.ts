// From a path in the API's input to the same place in a file.
import { spec } from '../../client/definition.ts'
import type { Field, Kind } from '../../spec/index.ts'
import type { Path } from './problem.ts'
import type { JobSpec } from './schema.ts'

/** The field of a job, schedule or target that a path such as `target.webhook.url` leads to or into. */
export function fieldAt([section, kind, name]: string[]): Field | undefined {
  const kinds: Kind[] = section === 'schedule' ? spec.schedules : section === 'target' ? spec.targets : []
  const ofKind = kinds.find((each) => each.name === kind)?.fields.find((field) => field.name === name)
  return ofKind ?? spec.job.find((field) => field.name === section)
}

/** The file has no level for the kind of schedule, and maps where the API has lists of names and values. */
export function filePath(apiPath: string[], { target }: Pick<JobSpec, 'target'>): Path {
  if (apiPath[0] === 'except') return apiPath.map((part) => (part === 'calendarIds' ? 'calendars' : part))
  const field = fieldAt(apiPath)
  const [section = '', kind = '', name, position] = apiPath
  if (field?.secret && position) {
    const secrets = Object.values(target)[0]?.[field.fileName] ?? {}
    return [section, kind, field.fileName, Object.keys(secrets)[Number(position)] ?? position]
  }
  const renamed = field ? apiPath.with(field.name === name ? 2 : 0, field.fileName) : apiPath
  return section === 'schedule' ? renamed.toSpliced(1, 1) : renamed
}
