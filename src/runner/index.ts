import { startWorker, type Trade } from '../client/agent/agent.ts'
import { type RunContext, runClaim } from '../client/agent/run-claim.ts'
import { messageOf } from '../client/errors.ts'
import type { Agent, AgentOptions } from '../client/index.ts'
import { KeeperProcess } from './keeper-process.ts'
import { AgentRuns, prepareStateDirectory } from './state-directory.ts'
import { watchCommand } from './watch-command.ts'

export interface RunnerOptions extends Omit<AgentOptions, 'handler'> {
  /** Where running commands are kept for the next runner. By default, under the temporary directory. */
  stateDirectory?: string
}

/** Its `stop` leaves the commands that outlast the grace to the next runner. */
export interface Runner extends Agent {
  /** Stops at once, and ends the commands. */
  endCommands(): Promise<void>
}

// Cron has no bound at all, so a few long commands must not hold up the rest.
const DEFAULT_CONCURRENCY = 64

/** Runs the `command` targets of this token's agent on this machine. */
export function startRunner(options: RunnerOptions): Runner {
  const stateDirectory = prepareStateDirectory(options.stateDirectory)
  const keeper = new KeeperProcess()
  let isEnding = false
  const endsOnStop = () => isEnding

  function trade(agentId: string, context: RunContext): Trade {
    const runs = new AgentRuns(stateDirectory, agentId)
    return {
      commands: true,
      begin(claimed) {
        const { claimToken, heartbeatSeconds, fire, command } = claimed
        const claim = { claimToken, heartbeatSeconds, fire }
        try {
          if (!command) throw new Error('The runner runs command targets only.')
          const directory = runs.add(claim)
          const started = keeper.start({ path: directory.path, command })
          return watchCommand({ directory, claim }, { started, endsOnStop }, context)
        } catch (error) {
          const summary = `Could not start the command: ${messageOf(error)}`
          return runClaim(claimed, () => ({ status: 'FAILED', summary }), context)
        }
      },
      takeOver() {
        const others = runs.others()
        const unwatched = others.filter(({ directory }) => directory.tryTakeOver())
        return {
          runs: unwatched.map((run) => watchCommand(run, { endsOnStop }, context)),
          keptClaims: others.map(({ claim }) => claim.claimToken),
        }
      },
    }
  }

  const worker = startWorker({ ...options, concurrency: options.concurrency ?? DEFAULT_CONCURRENCY }, trade)
  return {
    done: worker.done.finally(() => keeper.leave()),
    stop: worker.stop,
    endCommands() {
      isEnding = true
      return worker.stop({ graceSeconds: 0 })
    },
  }
}
