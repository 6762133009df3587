import { expect, test } from 'vitest'
import { append } from '../api/logs/support.ts'
import { until } from '../support/api.ts'
import { freePort } from '../support/daemon.ts'
import { newAgent, runNow } from '../support/runs.ts'
import { startOperator } from './operator.ts'

test('logs prints the newest fire, and follows every fire from its first line across a restart', async () => {
  const { server, cronfire, background } = await startOperator({ port: await freePort() })
  const agent = await newAgent(server)
  const job = await server.createJob({ target: agent.target, policy: { overlap: 'ALLOW' } })
  expect(await cronfire('logs job')).toMatchObject({ out: '', err: 'Nothing has been logged.\n' })
  const claimNew = async () => (await runNow(server, job)) && (await agent.claim())[0]
  const [one, two] = [await claimNew(), await claimNew()]
  await append(agent, one, 'one begins\none is cut ')
  await append(agent, two, '\x1b[31mred\x1b[0m\r\n10%\r100%\n\x1b]0;title\x07\n')
  expect((await cronfire('logs job')).out).toBe('red\n100%\n\\u001b]0;title\\u0007\n')

  const [following, followingOne] = [background('logs job -f'), background(`logs ${two.fire.id} -f`)]
  await until(() => [following, followingOne].every(({ seen }) => seen.err.includes('Following')))
  await append(agent, one, 'in two\n')
  await server.restart()
  await append(agent, two, 'no end', { offset: 1000 })
  await agent.report(two)
  await until(() => following.seen.out.includes('no end'))
  const of = ({ fire }, lines) => lines.map((line) => `[${fire.scheduledFor.replace('.000Z', 'Z')}] ${line}`)
  expect(following.seen.out.trimEnd().split('\n').slice(3)).toEqual([
    ...of(one, ['one begins', 'one is cut in two']),
    ...of(two, ['… 966 bytes were dropped here …', 'no end']),
  ])
  expect(await followingOne.done).toMatchObject({ code: 0, out: expect.stringMatching(/^red\n.*\nno end\n$/s) })

  const lines = (await cronfire('logs job --all --json')).out.trimEnd().split('\n').map(JSON.parse)
  expect(lines).toHaveLength(7)
  expect(lines[0]).toMatchObject({ fireId: one.fire.id, step: null, attempt: 1, line: 'one begins' })
})
