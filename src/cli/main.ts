#!/usr/bin/env node
import { runCli } from './run-cli.ts'

// A reader that has seen enough, as in `cronfire list | head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
  process.exit()
})

const exitCode = await runCli(process.argv.slice(2), process)
if (exitCode !== 0) process.exitCode = exitCode
