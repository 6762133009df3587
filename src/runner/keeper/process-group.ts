import { setTimeout } from 'node:timers/promises'

const TERM_GRACE_MS = 5000
const CHECK_EVERY_MS = 50

/** Asks every process of the group to end, and kills those that are left after the grace. */
export async function endProcessGroup(leaderPid: number): Promise<void> {
  const deadline = performance.now() + TERM_GRACE_MS
  signalGroup(leaderPid, 'SIGTERM')
  while (signalGroup(leaderPid, 0)) {
    if (performance.now() > deadline) return void signalGroup(leaderPid, 'SIGKILL')
    await setTimeout(CHECK_EVERY_MS)
  }
}

/** False once the group has no process that we may signal. */
function signalGroup(leaderPid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leaderPid, signal)
  } catch {
    return false
  }
}
