import pg from 'pg'
import { listen } from './listen.ts'

/** Answers GET /N with the rows of the Nth statement, which is prepared. */
export default async function openBareSql({ url }: { url: string }) {
  const pool = new pg.Pool({ connectionString: url })
  const statements: string[] = []
  const { origin } = await listen(async (request, response) => {
    const name = String(request.url).slice(1)
    const { rows } = await pool.query({ name, text: String(statements[Number(name)]) })
    response.setHeader('content-type', 'application/json').end(JSON.stringify(rows))
  })
  return { serve: (statement: string) => `${origin}/${statements.push(statement) - 1}` }
}
