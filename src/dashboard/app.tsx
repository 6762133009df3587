import { useEffect, useState } from 'react'
import { type Client, Provider } from 'urql'
import { connect } from './api/client.ts'
import { session } from './api/session.ts'
import { useStore } from './api/store.ts'
import { Routes } from './routes.tsx'
import { Shell } from './shell/shell.tsx'
import { SignIn } from './shell/sign-in.tsx'

export function App() {
  const { token, refused } = useStore(session)
  // The key gives each token a client of its own, so that nothing cached outlives a sign-out.
  return token ? <SignedIn key={token} token={token} /> : <SignIn refused={refused} />
}

function SignedIn({ token }: { token: string }) {
  const [client, setClient] = useState<Client>()
  useEffect(() => {
    const api = connect(token)
    setClient(api.client)
    return api.close
  }, [token])

  if (!client) return null
  return (
    <Provider value={client}>
      <Shell>
        <Routes />
      </Shell>
    </Provider>
  )
}
