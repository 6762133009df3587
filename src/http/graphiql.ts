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

/**
 * Runs ahead of GraphiQL. A number that JavaScript would change passes through it as a marked string, as in json.ts.
 * `JSON.rawJSON` would not survive the `structuredClone` that GraphiQL gives each result.
 */
const KEEP_DIGITS = String.raw`{
  const { parse, stringify } = JSON
  const mark = '#' + crypto.getRandomValues(new Uint32Array(4)).join('') + '#'
  const marked = new RegExp('"' + mark + '([^"]+)"', 'g')
  const stringCommentOrNumber = /".*?(?<!\\)(?:\\\\)*"|\/\/[^\n]*|\/\*.*?\*\/|(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?)/gis
  globalThis.markNumbers = (text) =>
    String(text).replace(stringCommentOrNumber, (token, digits) =>
      digits && String(Number(digits)) !== digits ? '"' + mark + digits + '"' : token,
    )
  // The bundle assigns a pair of its own, which keeps long integers only.
  const fix = (name, method) => Object.defineProperty(JSON, name, { get: () => method, set() {} })
  fix('parse', (text, reviver) => parse(markNumbers(text), reviver))
  fix('stringify', (...values) => stringify(...values)?.replace(marked, '$1'))
}`

/** The text that GraphiQL hands to its own parser for the Variables pane, which allows comments and has no hook. */
const VARIABLES_TEXT = /\(([\w$]+)(?=,[\w$]+,\{allowTrailingComma:!0,allowEmptyContent:!0\})/

/** The page holds all of GraphiQL, so it works offline. That is megabytes, which load only when asked for. */
export async function renderGraphiQL(options?: GraphiQLOptions): Promise<string> {
  const page = (await import('@graphql-yoga/render-graphiql')).renderGraphiQL(options)
  if (!VARIABLES_TEXT.test(page)) throw new Error('This version of GraphiQL would round the numbers in variables')
  return page
    .replace(VARIABLES_TEXT, '(markNumbers($1)')
    .replace('</head>', () => `<script>${KEEP_DIGITS}</script></head>`)
}
