import { userInfo } from 'node:os'
import type { EnvVariable } from '../../client/index.ts'

/** What cron gives a command. Nothing is inherited, so the runner's token and settings stay out of it. */
export function cronEnvironment(variables: readonly EnvVariable[]) {
  const { username, homedir } = account()
  return {
    SHELL: '/bin/sh',
    PATH: '/usr/bin:/bin',
    HOME: homedir,
    USER: username,
    ...Object.fromEntries(variables.map(({ name, value }) => [name, value])),
    LOGNAME: username,
  }
}

function account() {
  try {
    return userInfo()
  } catch {
    // A container may run under a user id that has no account.
    return { username: String(process.getuid?.()), homedir: '/' }
  }
}
