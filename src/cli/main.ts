#!/usr/bin/env node
import { runCli } from './run-cli.ts'

// A reader that has seen enough, as in `| head`, is no failure. It ends `watch`; work such as a runner's goes on.
const readerLeft = new AbortController()
for (const output of [process.stdout, process.stderr]) {
  output.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error
    readerLeft.abort()
  })
}

const exitCode = await runCli(process.argv.slice(2), Object.assign(process, { signal: readerLeft.signal }))
if (exitCode !== 0) process.exitCode = exitCode
