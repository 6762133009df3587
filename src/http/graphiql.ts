import type { GraphiQLOptions } from 'graphql-yoga'

const examples = `# Put your token into the Headers pane below: it is in the file admin-token of the data directory.
# Then press the play button and pick an operation.

mutation CreateJob {
  createCronJob(
    input: {
      job: {
        name: "Say hello"
        dedupeKey: "hello"
        schedule: { interval: { everySeconds: 5 } }
        target: { message: { conversationId: "demo", text: "Hello" } }
      }
    }
  ) {
    cronJob { id status nextFireAt }
    userErrors { code field message }
  }
}

query Jobs {
  cronJobs(first: 10) {
    nodes {
      id
      name
      status
      schedule { description }
      diagnosis { summary hint }
      recentFires { scheduledFor status result { status reason } }
    }
  }
}

query Preview {
  previewSchedule(schedule: { cron: { expression: "30 2 * * MON-FRI", timezone: "Europe/Berlin" } }) {
    description
    occurrences
  }
}

subscription WatchFires {
  fireStatusChanged { cursor from to resultStatus fire { id cronJob { name } } }
}
`

export const graphiql: GraphiQLOptions = {
  title: 'cronfire',
  defaultQuery: examples,
  defaultHeaders: JSON.stringify({ Authorization: 'Bearer TOKEN' }, null, 2),
  defaultEditorToolsVisibility: 'headers',
  // A stored token would outlast signing out of the dashboard.
  shouldPersistHeaders: false,
  subscriptionsProtocol: 'SSE',
}

/** The page holds all of GraphiQL, so it works offline. That is megabytes, which load only when asked for. */
export async function renderGraphiQL(options?: GraphiQLOptions): Promise<string> {
  return (await import('@graphql-yoga/render-graphiql')).renderGraphiQL(options)
}
