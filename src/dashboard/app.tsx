import { Provider } from 'urql'
import { NewTokenDialog } from './admin/new-token.tsx'
import { api } from './api/client.ts'
import { session } from './api/session.ts'
import { useStore } from './api/store.ts'
import { Routes } from './routes.tsx'
import { Shell } from './shell/shell.tsx'
import { SignIn } from './shell/sign-in.tsx'

export function App() {
  return (
    <>
      <Session />
      <NewTokenDialog />
    </>
  )
}

function Session() {
  const { refused } = useStore(session)
  const signedIn = useStore(api)
  if (!signedIn) return <SignIn refused={refused} />
  return (
    <Provider key={`${signedIn.token} ${signedIn.tenant}`} value={signedIn.client}>
      <Shell>
        <Routes />
      </Shell>
    </Provider>
  )
}
