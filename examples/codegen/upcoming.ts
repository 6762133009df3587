// Lists when each active job fires next, with a query of its own that GraphQL Code Generator types.
//
//   cd examples/codegen && npx graphql-codegen
//   CRONFIRE_URL=http://127.0.0.1:4000 CRONFIRE_TOKEN=TOKEN npx tsx upcoming.ts
import { createClient } from 'cronfire/client'
import { graphql } from './generated/index.js'

const Upcoming = graphql(`
  query Upcoming($count: Int!) {
    cronJobs(filter: { status: [ACTIVE] }) {
      nodes {
        name
        nextOccurrences(count: $count)
      }
    }
  }
`)

const client = createClient({ url: process.env.CRONFIRE_URL ?? '', token: process.env.CRONFIRE_TOKEN ?? '' })
const { cronJobs } = await client.request(Upcoming, { count: 2 })
for (const job of cronJobs.nodes) console.log(`${JSON.stringify(job.name)}: ${job.nextOccurrences.join(', ')}`)
