// IANA's time zone rules, from a pinned package, so that all nodes agree whatever their version of Node.js.
import { createRequire } from 'node:module'
import { RETIRED_LINKS, systemVRules } from './retired-zones.ts'

/** From `start` on, clocks are `offset` ahead of UTC. Both in seconds. */
export type Change = { start: number; offset: number }

/** `changes` ascend from minus infinity, and are complete through the year 2499. */
export type Rules = { name: string; changes: Change[] }

type Packed = { version: string; zones: string[]; links: string[] }

const DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWX'

// On first use: most commands never need it.
const packed = (): Packed => createRequire(import.meta.url)('moment-timezone/data/packed/latest.json')

/** The edition of the rules, such as `2026f`. */
export const tzdataVersion = (): string => packed().version

/** The rules of a zone whose name is given in upper case. */
export function findRules(upperName: string): Rules | undefined {
  const { zones, links } = packed()
  for (const zone of zones) {
    const name = zone.slice(0, zone.indexOf('|'))
    if (name.toUpperCase() === upperName) return { name, changes: unpack(zone) }
  }
  for (const link of [...links, ...RETIRED_LINKS]) {
    const [target = '', name = ''] = link.split('|')
    if (name.toUpperCase() === upperName) return { name, changes: findRules(target.toUpperCase())?.changes ?? [] }
  }
  return systemVRules(upperName)
}

/** A zone is `name|abbreviations|offsets west|each period's offset, as an index|the time from change to change`. */
function unpack(zone: string): Change[] {
  const [, , offsetList = '', periods = '', gapList = ''] = zone.split('|')
  const offsets = offsetList.split(' ').map((west) => 0 - seconds(west))
  let time = 0
  const starts = [Number.NEGATIVE_INFINITY]
  for (const gap of gapList.split(' ')) {
    time += seconds(gap)
    starts.push(time)
  }
  return [...periods].map((digit, index) => ({
    start: starts[index] ?? 0,
    offset: offsets[DIGITS.indexOf(digit)] ?? 0,
  }))
}

/** Reads minutes in base 60, where the one digit after the point is therefore seconds. */
function seconds(text: string): number {
  if (text.startsWith('-')) return -seconds(text.slice(1))
  const [minutes = '', second = '0'] = text.split('.')
  return [...minutes, second].reduce((sum, digit) => sum * 60 + DIGITS.indexOf(digit), 0)
}
