import { session, signIn } from '../api/session.ts'
import { useStore } from '../api/store.ts'
import { TextField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { Notice } from '../ui/notice.tsx'
import { SsoButton } from './sso-button.tsx'

const REFUSED = [{ field: ['token'], message: 'The server does not accept that token. It may have been revoked.' }]
const NONE: typeof REFUSED = []

export function SignIn({ refused }: { refused: boolean }) {
  const { notice } = useStore(session)
  const form = useForm({ token: '' }, refused ? REFUSED : NONE)
  return (
    <main className="sign-in">
      <title>Sign in · cronfire</title>
      <form className="card stack" {...form.props(() => signIn(form.values.token))}>
        <img src="/logo.svg" alt="" />
        <h1>Sign in to cronfire</h1>
        {notice && <Notice tone="danger" role="alert" title={notice} />}
        <SsoButton />
        <TextField label="Token" type="password" autoComplete="current-password" required {...form.bind('token')} />
        <button type="submit" className="button primary">
          Sign in
        </button>
        <p className="muted">
          The first admin’s token is in <code>admin-token</code> in the server’s data directory. Admins can make more.
        </p>
      </form>
    </main>
  )
}
