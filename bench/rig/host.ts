// The child's side of startProcess.
import { createBirpc } from 'birpc'

const [module = '', settings = ''] = process.argv.slice(2)
process.on('disconnect', () => process.exit())

const { default: open } = await import(new URL(`../${module}`, import.meta.url).href)
createBirpc(await open(JSON.parse(settings)), {
  post: (message) => process.send?.(message),
  on: (receive) => process.on('message', receive),
})
console.log('ready')
