import { expect } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { until } from '../support/api.ts'
import { startIssuer } from '../support/issuer.ts'
import { addJob, button, shows, test } from './support.ts'

async function withIssuer(server, options = {}) {
  const accounts = { ops: { email: 'ops@example.com', groups: ['ops'] }, guest: { groups: [] } }
  const issuer = await startIssuer({ accounts, ...options })
  await server.restart({ ...issuer.settings, oidcRoles: 'ops=editor' })
  issuer.register(server)
  return { issuer, accounts, api: createClient({ url: server.url, token: server.token }) }
}

test('single sign-on is offered only with an issuer, says why it fails, and returns to the page', async ({
  page,
  server,
}) => {
  await Promise.all([page.waitForResponse('**/sso'), page.goto('/')])
  expect(await page.getByRole('button').allInnerTexts()).toEqual(['Sign in'])

  const { issuer } = await withIssuer(server)
  await page.goto(`${server.url}/fires?x=1`)
  const attempt = async (state) => {
    Object.assign(issuer, state)
    await page.context().clearCookies()
    await button(page, 'Use single sign-on').click()
  }
  const alert = (text) => page.getByRole('alert').filter({ hasText: text }).waitFor()
  await attempt({ isDown: true })
  await alert('provider is not available')
  await attempt({ isDown: false })
  await alert('did not sign you in: access_denied')
  await attempt({ login: 'guest' })
  await alert('have no access')
  await attempt({ login: 'ops' })
  await page.getByText('ops@example.com').waitFor()
  expect(page.url()).toBe(`${server.url}/fires?x=1`)

  await button(page, 'Sign out').click()
  await button(page, 'Use single sign-on').waitFor()
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('eyJ')
})

test('a session outlives its tokens and an outage of the issuer, and ends when the issuer says so', async ({
  page,
  server,
}) => {
  const { issuer, accounts, api } = await withIssuer(server, { idTokenSeconds: 4 })
  issuer.login = 'ops'
  await page.goto(server.url)
  await button(page, 'Use single sign-on').click()
  await page.getByText('ops@example.com').waitFor()
  const main = await page.locator('main').elementHandle()

  await until(() => issuer.grants.includes('refresh_token'))
  await addJob(api, { name: 'After a renewal' })
  await shows(page.locator('main'), /After a renewal/)

  issuer.isDown = true
  await page.waitForResponse((response) => response.status() === 503)
  await shows(page.locator('.banners'), /Connection lost/)
  await addJob(api, { name: 'During the outage' })
  issuer.isDown = false
  await shows(page.locator('main'), /During the outage/)
  expect(await main.evaluate((element) => element.isConnected)).toBe(true)

  accounts.ops = undefined
  await shows(page.locator('main'), /Your session has ended/)
})
