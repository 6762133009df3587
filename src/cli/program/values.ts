// Readers of option values. Commander names the option in front of each message.
import { InvalidArgumentError } from 'commander'
import { parseJson } from '../../json.ts'
import { DURATION_ADVICE, durationSeconds } from '../duration.ts'

export function invalid(message: string): never {
  throw new InvalidArgumentError(message)
}

export const wholeNumber =
  (least: number, most = 2 ** 31 - 1) =>
  (text: string): number =>
    /^\s*\d+\s*$/.test(text) && Number(text) >= least && Number(text) <= most
      ? Number(text)
      : invalid(`Write a whole number from ${least}${most < 2 ** 31 - 1 ? ` to ${most}` : ''}.`)

export const duration = (text: string): number => durationSeconds(text) ?? invalid(DURATION_ADVICE)

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text]

/** One of the API's enum values, in any letter case. */
export const choice =
  (...values: string[]) =>
  (text: string): string =>
    values.find((value) => value === text.trim().toUpperCase().replaceAll('-', '_')) ??
    invalid(`Choose from ${values.join(', ').toLowerCase()}.`)

/** Several, separated by commas or in repeats of the option. */
export const choices =
  (...values: string[]) =>
  (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',').map(choice(...values))]

export function json(text: string): unknown {
  try {
    return parseJson(text)
  } catch (error) {
    return invalid(`It is not JSON: ${(error as Error).message}.`)
  }
}

export const examples = (...lines: string[]) => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`
