// The product's backend. It alone has the admin's token, and it stores no other.
import { createClient } from 'cronfire/client'

export function createBackend({ url, token }) {
  const admin = createClient({ url, token })
  const issue = async (input) => (await admin.issueToken(input)).token
  return {
    /** Once, for all users: the agent under which every process of the worker pool runs. */
    createPool: () => admin.createPrincipal({ name: 'assistant', role: 'AGENT', shared: true }),
    revokePool: ({ principal }) => admin.revokePrincipal({ id: principal.id }),
    /** For a signed-in user's browser, which watches and approves. The first token makes the tenant. */
    browserToken: (userId) => issue({ tenant: userId, role: 'EDITOR' }),
    /** For the same user's model, which schedules, and can approve nothing. */
    modelToken: (userId) => issue({ tenant: userId, role: 'AGENT' }),
    /** End the user's session in your product first, or their next token makes the tenant anew. */
    erase: (userId) => admin.deleteTenant({ key: userId }),
  }
}
