// Read from /proc, so for Linux only.
import { readdirSync, readFileSync } from 'node:fs'
import pg from 'pg'
import type { Store } from './stores.ts'

const TICKS_PER_SECOND = 100

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0)

function readProcess(pid: string) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /, '')
      .split(' ')
      .map(Number)
    // User and system time: its own, and that of its children that have ended.
    return { pid: Number(pid), parent: fields[1], ticks: sum(fields.slice(11, 15)) }
  } catch {
    return [] // It ended after it was listed.
  }
}

/** What a process and its children have used so far. */
export function cpuSeconds(pid: number) {
  const family = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(readProcess)
    .filter((other) => other.pid === pid || other.parent === pid)
  return sum(family.map(({ ticks }) => ticks)) / TICKS_PER_SECOND
}

export function residentMegabytes(pid: number) {
  const kibibytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1])
  return (kibibytes * 1024) / 1e6
}

async function logPosition(store?: Store): Promise<number> {
  if (!store?.url.startsWith('postgres')) return 0
  const client = new pg.Client(store.url)
  await client.connect()
  const { rows } = await client.query(`SELECT pg_current_wal_insert_lsn() - '0/0' AS bytes`)
  await client.end()
  return Number(rows[0].bytes)
}

/** Returns a function that tells what a system and its database have used since: CPU, and PostgreSQL's log. */
export async function usageOf({ pid, store }: { pid: number; store?: Store }) {
  const cpu = () => cpuSeconds(pid) + (store ? cpuSeconds(store.pid) : 0)
  const logBefore = await logPosition(store)
  const cpuBefore = cpu()
  return async () => ({ cpuSeconds: cpu() - cpuBefore, logBytes: (await logPosition(store)) - logBefore })
}
