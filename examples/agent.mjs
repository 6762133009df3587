// An agent that checks the links in a job's payload: { "urls": ["https://example.com"] }.
//
//   CRONFIRE_URL=http://127.0.0.1:4000 CRONFIRE_TOKEN=AGENT_TOKEN node examples/agent.mjs
import { startAgent } from 'cronfire/client'

async function checkLinks({ message, payload, previousResult, signal, progress }) {
  const urls = payload?.urls
  if (!Array.isArray(urls)) throw new Error('The payload must be { "urls": [...] }.')

  const broken = []
  for (const [index, url] of urls.entries()) {
    const works = await fetch(url, { method: 'HEAD', signal }).then(
      (response) => response.ok,
      () => false,
    )
    if (signal.aborted) {
      return { status: 'PARTIAL', summary: `Stopped after ${index} of ${urls.length} links.`, output: { broken } }
    }
    if (!works) broken.push(url)
    progress(`Checked ${index + 1} of ${urls.length}`)
  }

  const newlyBroken = broken.filter((url) => !previousResult?.output?.broken?.includes(url))
  const summary = `${broken.length} of ${urls.length} links are broken, ${newlyBroken.length} of them newly.`
  return { status: 'SUCCESS', summary, output: { task: message, broken, newlyBroken } }
}

const agent = startAgent({ url: process.env.CRONFIRE_URL, token: process.env.CRONFIRE_TOKEN, handler: checkLinks })
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => agent.stop())
await agent.done
