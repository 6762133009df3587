// Where a job may not do what its line did, or what its author meant.

/** What a word processor or a web page puts in place of the shell's own characters. */
const LOOKALIKES: [pattern: RegExp, name: string, effect: string][] = [
  [/[\u00a0\u2007\u202f]/, 'a no-break space', 'does not take for a blank'],
  [/[\u2000-\u2006\u2008-\u200a\u205f\u3000]/, 'a typographic space', 'does not take for a blank'],
  [/[\u00ad\u200b\u200e\u200f\u2060\ufeff]/, 'an invisible character', 'takes as part of the word'],
  [/(?<=^|[\s=])[‘“„]/, 'a typographic quote', 'does not take for a quote'],
  [/(?<=\s)[–—−](?=[a-z-])/i, 'a typographic dash', 'does not take for the - of an option'],
]

interface Line {
  expression: string
  timezone: string | null
  command: string
}

interface Marks {
  /** The line starts with `-`. */
  hasDash: boolean
  /** `-n` or `-q` stood before the command. */
  hasOption: boolean
  /** Cron goes on running the line, and we only watch. */
  isMonitored: boolean
}

export function remarksOn({ expression, timezone, command }: Line, { hasDash, hasOption, isMonitored }: Marks) {
  const weekdays = expression.split(' ')[4] ?? ''
  const [toSunday] = /\b(?!sun)[a-z1-6]+-sun/i.exec(weekdays) ?? []
  const [week] = /#\d/.exec(weekdays) ?? []
  const unreadable = hasDash ? 'the leading -' : unreadableToDebian(expression)
  const inDebian = [
    timezone && `ignores CRON_TZ and goes by its machine's zone; the job goes by ${timezone}`,
    !isMonitored && command.includes('\\\\') && 'turns \\\\ into \\ before the shell sees it; the job keeps both',
    toSunday && `takes "${toSunday}" for no day at all; the job fires on each, Saturday and Sunday included`,
    week && `ignores "${week}" and fires every week; the job fires in that week of the month only`,
    hasOption &&
      `takes -n or -q for the program, and fails; ${isMonitored ? 'the monitor then hears nothing' : 'the job drops it, and runs the command'}`,
    unreadable && `cannot read ${unreadable}, and then runs nothing in the file; the job does fire`,
  ]
  return [...inDebian.flatMap((text) => (text ? `Debian's cron ${text}` : [])), ...lookalikes(command)]
}

function unreadableToDebian(expression: string): string | undefined {
  const items = expression.split(/[ ,]/)
  const item = items.find((text) => /\?|^\w+\//.test(text) || /^@.*[A-Z]/.test(text) || /^(\d|\w{3})?L$/i.test(text))
  return item && `"${item}"`
}

function lookalikes(command: string): string[] {
  return LOOKALIKES.flatMap(([pattern, name, effect]) => {
    const index = command.search(pattern)
    if (index < 0) return []
    const code = command.charCodeAt(index).toString(16).toUpperCase().padStart(4, '0')
    const before = command.slice(0, index).trimEnd().split(/\s/).at(-1)?.slice(-30)
    return `the command has ${name} (U+${code}) ${before ? `after "${before}"` : 'at its start'}, which the shell ${effect}`
  })
}
