import type { Site } from '../rig/site.ts'
import { sleep, within } from '../wait.ts'
import { AIM_MS, type Fault } from './fault.ts'

const SIGNALS = { 'runner killed': 'SIGKILL', 'runner stopped': 'SIGTERM' } as const

/** The runner goes while a command runs, now and then for longer than the command's silence timeout. */
export function runnerFaults({ runner }: Site, weight: number): Fault[] {
  return Object.entries(SIGNALS).map(([name, signal]) => ({
    name,
    weight,
    aim: (random) => ({
      part: 'runner',
      async land() {
        if (!(await within(AIM_MS, () => runner.openCommands > 0))) return false
        await sleep(random.between(0, 500))
        await runner.stop(signal)
        await sleep(random.between(0, random.pick([1000, 1000, 7000])))
        runner.start()
        return true
      },
    }),
  }))
}
