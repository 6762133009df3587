import { execFile } from 'node:child_process'
import { closeSync, constants, openSync, rmSync, writeFileSync } from 'node:fs'
import { Socket } from 'node:net'
import { promisify } from 'node:util'
import type { RunDirectory } from '../run-directory.ts'

/** A command's input, and real pipes for its output. Node's own are sockets, on which `> /dev/stderr` fails. */
export async function openStreams(directory: RunDirectory, input: string) {
  const stdin = directory.pathOf('stdin')
  const outputs = ['stdout', 'stderr'].map((name) => directory.pathOf(name))
  await promisify(execFile)('mkfifo', outputs)
  writeFileSync(stdin, input)
  const pipes = outputs.map((path) => {
    return new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false })
  })
  const stdio = [openSync(stdin, 'r'), ...outputs.map((path) => openSync(path, 'w'))]
  for (const path of [stdin, ...outputs]) rmSync(path)
  const closeOurs = () => {
    for (const fd of stdio) closeSync(fd)
  }
  return { stdio, pipes, closeOurs }
}
