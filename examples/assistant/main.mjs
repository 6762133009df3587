// An assistant with two users. A script stands in for their models.
//
//   CRONFIRE_URL=http://127.0.0.1:4000 CRONFIRE_TOKEN=ADMIN_TOKEN node examples/assistant/main.mjs
import { createClient } from 'cronfire/client'
import { createBackend } from './backend.mjs'
import { connectModel } from './model.mjs'
import { startWorker } from './pool.mjs'

const url = process.env.CRONFIRE_URL
const backend = createBackend({ url, token: process.env.CRONFIRE_TOKEN })

async function signIn(id) {
  // The client asks for a fresh token whenever the last has expired.
  const browser = createClient({ url, token: () => backend.browserToken(id) })
  const model = await connectModel({ url, token: await backend.modelToken(id) })
  const after = await browser.eventCursor()
  return {
    id,
    browser,
    model,
    messages: browser.messageCreated({ after }),
    confirmations: browser.confirmationChanged({ after }),
  }
}

const next = async (subscription) => (await subscription.next()).value
const codeOf = (call) => call.then(() => 'accepted').catch((error) => error.code)

const pool = await backend.createPool()
const worker = startWorker({ url, token: pool.token })
const [one, two] = [await signIn('example-user-1'), await signIn('example-user-2')]

// Both call their conversation "chat", and each has their own.
for (const [user, message] of [
  [one, 'Sum up the news'],
  [two, 'Check the weather'],
]) {
  const { cronJob } = await user.model.call('create_job', {
    name: message,
    schedule: { interval: { everySeconds: 86_400, startAt: new Date(Date.now() + 2000).toISOString() } },
    target: { agent: { agentId: pool.principal.id, message, replyTo: 'chat' } },
  })
  user.job = cronJob
}

for (const user of [one, two]) {
  const { message } = await next(user.messages)
  console.log(`${user.id} reads in ${message.conversationId}: ${message.text}`)
}

console.log(
  `${two.id}'s model asks for the other's job: ${(await two.model.call('get_job', { id: one.job.id })).error}`,
)

for (const [user, other] of [
  [one, two],
  [two, one],
]) {
  const { cronJob } = await user.model.call('get_job', { id: user.job.id })
  await user.model.call('cancel_job', { id: cronJob.id, expectedVersion: cronJob.version })
  const { id, cronJob: job } = (await next(user.confirmations)).confirmation
  console.log(`${user.id} is asked to cancel "${job.name}"`)
  console.log(`  ${other.id} tries to approve: ${await codeOf(other.browser.approveConfirmation({ id }))}`)
  console.log(`  ${user.id} approves: ${await codeOf(user.browser.approveConfirmation({ id }))}`)
}

for (const user of [one, two]) await Promise.all([user.messages.return(), user.confirmations.return()])
await backend.erase(one.id)
for (const user of [one, two]) {
  const jobs = await user.model.call('list_jobs').then(
    ({ cronJobs }) => cronJobs.map(({ name, status }) => `${name} (${status})`).join(', '),
    (error) => `nothing (HTTP ${error.status})`,
  )
  console.log(`After ${one.id} is erased, ${user.id}'s model lists: ${jobs}`)
  await user.model.close()
}

await worker.stop()
await backend.revokePool(pool)
