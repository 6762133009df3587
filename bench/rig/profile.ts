import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import type { Profiler } from 'node:inspector'
import { join } from 'node:path'
import type { Phase, Scope } from './scope.ts'

const PROFILES = join(import.meta.dirname, '../profiles')

function cut({ nodes, startTime, samples = [], timeDeltas = [] }: Profiler.Profile, { from, to }: Phase) {
  let time = startTime
  const within = timeDeltas.map((delta) => {
    time += delta
    return time >= from && time <= to
  })
  const keep = (_: number, index: number) => within[index]
  return { nodes, startTime: from, endTime: to, samples: samples.filter(keep), timeDeltas: timeDeltas.filter(keep) }
}

/** Node's flags for a CPU profile, which is cut into one file for each timed phase and thread as the scope ends. */
export async function profileFlags(scope: Scope) {
  const directory = await scope.directory()
  scope.defer(async () => {
    await mkdir(PROFILES, { recursive: true })
    for (const file of await readdir(directory)) {
      const profile = JSON.parse(await readFile(join(directory, file), 'utf8'))
      // The file's name is CPU.date.time.pid.thread.sequence.cpuprofile
      const thread = file.split('.')[4] === '0' ? '' : 'worker'
      for (const phase of scope.phases) {
        const part = cut(profile, phase)
        if (part.samples.length === 0) continue
        const name = `${scope.name} ${phase.name} ${thread}`.replaceAll(',', '').trim().replace(/\W+/g, '-')
        await writeFile(join(PROFILES, `${name}.cpuprofile`), JSON.stringify(part))
        console.error(`  wrote bench/profiles/${name}.cpuprofile`)
      }
    }
  })
  return ['--cpu-prof', `--cpu-prof-dir=${directory}`]
}
