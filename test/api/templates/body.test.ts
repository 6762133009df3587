import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { createJobs, jobInput, runNow, startCleanServer, webhook } from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finished } from '../../support/runs.ts'

const GITHUB = [{ name: 'content-TYPE', value: 'application/vnd.github+json' }]

test('a body is sent byte for byte, with the type that it has, and is signed', async () => {
  const [server, receiver] = await Promise.all([startCleanServer(), startReceiver()])
  const cases = [
    [{ body: '{ "text" : "Grüße 🔥 {{ fire.id }}", "n": 1.0 }\r\n' }, 'application/json'],
    [{ body: '{"ref":"main"}', headers: GITHUB }, 'application/vnd.github+json'],
    [{ body: 'To=%2B15550100&Body=a+b', method: 'PUT' }, 'application/x-www-form-urlencoded'],
    [{ body: '\uFEFF[alert] disk full\n', method: 'DELETE' }, 'text/plain; charset=utf-8'],
    [{ body: '<?xml version="1.0"?><a/>' }, 'application/xml'],
    [{ body: '' }, undefined],
  ]
  const jobs = await createJobs(
    server,
    cases.map(([more]) => ({ target: webhook(receiver.url, more) })),
  )
  const signer = new Webhook((await server.query('{ webhookSigningSecret }')).webhookSigningSecret)
  for (const [index, [{ body, method = 'POST' }, type]] of cases.entries()) {
    const { id } = await finished(server, await runNow(server, jobs[index]))
    const { headers, ...request } = receiver.requests[index]
    // The receiver's decoder drops a byte order mark, which the length still shows.
    expect(request).toMatchObject({ method, raw: body.replace('\uFEFF', '') })
    expect([headers['content-type'], Number(headers['content-length'])]).toEqual([type, Buffer.byteLength(body)])
    expect(headers['webhook-signature']).toBe(signer.sign(id, new Date(headers['webhook-timestamp'] * 1000), body))
  }

  const seenBy = (api) => api.job(jobs[1].id, 'target { ... on WebhookTarget { body } }')
  expect((await seenBy(server)).target.body).toBe('{"ref":"main"}')
  expect((await seenBy(await server.principal('VIEWER'))).target.body).toBeNull()

  for (const [more, words] of [
    [{ body: 'a', payload: 1 }, 'only one of them'],
    [{ body: 'a', method: 'GET' }, 'a GET request has no body'],
    [{ body: "{'text': 'hi'}" }, 'is not valid JSON'],
    [{ body: 'a'.repeat(262_145) }, 'longer than 262,144'],
  ]) {
    const { userErrors } = await server.attempt('createCronJob', {
      job: jobInput({ target: webhook(receiver.url, more) }),
    })
    expect(userErrors).toMatchObject([
      { message: expect.stringContaining(words), field: ['input', 'job', 'target', 'webhook', 'body'] },
    ])
  }
})
