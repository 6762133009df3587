import { cronfire } from '../rig/contenders.ts'
import { HERD, herdTrial, withinAQuarter } from '../rig/herd.ts'

export default withinAQuarter('ten times the herd', { ...herdTrial(cronfire, { jobs: 10 * HERD }), once: true })
