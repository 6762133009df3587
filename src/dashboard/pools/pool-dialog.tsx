import type { PoolLimits } from '../../cli/output/pools.ts'
import { useAction } from '../api/action.ts'
import { graphql } from '../generated/index.ts'
import { Dialog, DialogButtons } from '../ui/dialog.tsx'
import { TextField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { Problems } from '../ui/notice.tsx'
import { usePoolNames } from './pools.ts'

const SavePool = graphql(`
  mutation SavePool($input: SavePoolInput!) {
    payload: savePool(input: $input) { pool { id name } userErrors { field message } }
  }
`)

type Props = { pool?: PoolLimits & { name: string }; onClose: () => void; onSaved?: (name: string) => void }

const numberOf = (text: string) => (text === '' ? null : Number(text))

export function PoolDialog({ pool, onClose, onSaved }: Props) {
  const save = useAction(SavePool)
  const names = usePoolNames('cache-and-network')
  const form = useForm(
    {
      name: pool?.name ?? '',
      maxRunning: String(pool?.maxRunning ?? ''),
      maxPerSecond: String(pool?.maxPerSecond ?? ''),
    },
    save.problems,
  )

  async function submit() {
    const { maxRunning, maxPerSecond } = form.values
    const name = form.values.name.trim()
    // A save would replace that pool's limits. After a lost reply, it may be this very one.
    if (!pool && !save.failedWith('NO_REPLY') && names?.some((each) => each.toLowerCase() === name.toLowerCase())) {
      return save.setProblems([{ field: ['name'], message: 'There already is a pool of this name.' }])
    }
    const input = { name, maxRunning: numberOf(maxRunning), maxPerSecond: numberOf(maxPerSecond) }
    if (!(await save.run({ input }))) return
    onSaved?.(name)
    onClose()
  }

  return (
    <Dialog title={pool ? `Edit ${pool.name}` : 'New pool'} onClose={onClose}>
      <form className="stack" {...form.props(submit)}>
        {!pool && <TextField label="Name" required {...form.bind('name')} />}
        <TextField
          label="Running at once, at most"
          type="number"
          min={1}
          max={100_000}
          placeholder="No limit"
          {...form.bind('maxRunning')}
        />
        <TextField
          label="Starts a second, at most"
          type="number"
          min={0.0001}
          max={10_000}
          step="any"
          placeholder="No limit"
          hint="0.1 is one in ten seconds."
          {...form.bind('maxPerSecond')}
        />
        <Problems problems={form.otherProblems} />
        <DialogButtons confirm="Save pool" busy={save.busy} onClose={onClose} />
      </form>
    </Dialog>
  )
}
