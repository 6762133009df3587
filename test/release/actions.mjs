// Each server loads this with its own version of the package, as after `npm update`.
const { defineAction, z } = await import(process.env.PACKAGE_UNDER_TEST)

const call = {
  input: z.object({ url: z.url() }),
  timeoutSeconds: 3600,
  async run({ url }, { deliveryId, steps, workflowInput }) {
    const body = JSON.stringify({ steps, workflowInput })
    return (await fetch(url, { method: 'POST', headers: { 'webhook-id': deliveryId }, body })).json()
  },
}

export default [
  defineAction({ ...call, name: 'call', safeToRepeat: true }),
  defineAction({ ...call, name: 'call-once' }),
]
