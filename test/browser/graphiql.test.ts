import { expect } from 'vitest'
import { button, shows, test } from './support.ts'

const NUMBERS = '[1234567890123456789,1.10,1e2,-0,7,"1.10"]'
const PAYLOAD = 'target { ... on WebhookTarget { payload } }'
const CREATE = `mutation ($payload: JSON, $every: Int!) {
  createCronJob(input: { job: {
    name: "Digits"
    schedule: { interval: { everySeconds: $every } }
    target: { webhook: { url: "https://example.com/", payload: $payload } }
    enabled: false
  } }) { cronJob { ${PAYLOAD} } }
}`

async function fill(page, pane, text) {
  await button(page, pane).click()
  await page.locator('.graphiql-editor-tool .monaco-editor:visible').click()
  await page.keyboard.press('ControlOrMeta+A')
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer()
    clipboardData.setData('text/plain', text)
    document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))
  }, text)
}

test('GraphiQL sends and shows every number as it was written', async ({ page, server }) => {
  const headers = { authorization: `Bearer ${server.token}` }
  const result = { innerText: async () => (await page.locator('.result-window').innerText()).replace(/\s/g, '') }
  async function run(query, variables) {
    await page.goto(`/graphql?query=${encodeURIComponent(query)}`)
    await fill(page, 'Headers', JSON.stringify(headers))
    await fill(page, 'Variables', variables)
    await page.locator('.graphiql-execute-button').click()
    await shows(result, '"payload"')
    return result.innerText()
  }

  const created = await run(CREATE, `{ // a 3.50" disk\n"payload": ${NUMBERS}, /* " */ "every": 60.0, }`)
  const list = `{ cronJobs(first: 1) { nodes { ${PAYLOAD} } } }`
  const stored = await page.request.post('/graphql', { headers, data: { query: list } })
  expect(await stored.text()).toContain(NUMBERS)
  expect(created).toContain(NUMBERS)
  // A query's result, unlike a mutation's, is cloned on its way to the screen.
  expect(await run(list, '{}')).toContain(NUMBERS)
})
