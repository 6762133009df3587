import { CirclePause, TriangleAlert, WifiOff } from 'lucide-react'
import { useLocation } from 'wouter'
import { useOnChange } from '../api/live-query.ts'
import { linkProblem } from '../api/session.ts'
import { connection } from '../api/socket.ts'
import { useStore } from '../api/store.ts'
import { chooseTenant, chosenTenant } from '../api/tenant.ts'
import { useScheduler } from './scheduler.tsx'

/** What makes every page misleading unless it is said. */
export function Banners() {
  return (
    <div className="banners" role="status">
      <Banner />
    </div>
  )
}

function Banner() {
  const lost = useStore(connection) === 'lost'
  const scheduler = useScheduler()
  const lostTenant = useStore(chosenTenant).lost
  useOnChange(useLocation()[0], () => lostTenant && chooseTenant(null))
  const badLink = useStore(linkProblem)
  useOnChange(useLocation()[0], () => linkProblem.set(undefined))
  if (lost) {
    return (
      <p data-tone="warning">
        <WifiOff /> Connection lost. This page will catch up as soon as the server is back.
      </p>
    )
  }
  if (lostTenant) {
    return (
      <p data-tone="warning">
        <TriangleAlert /> You no longer work in {lostTenant}: it was deleted, or is not open to you.
      </p>
    )
  }
  if (scheduler?.suspended) {
    return (
      <p data-tone="warning">
        <CirclePause /> The scheduler is suspended. Nothing fires until an admin resumes it.
      </p>
    )
  }
  if (scheduler?.alive === false) {
    return (
      <p data-tone="danger">
        <TriangleAlert /> No scheduler is running, so nothing fires.
      </p>
    )
  }
  if (!badLink) return null
  return (
    <p data-tone="warning">
      <TriangleAlert /> That sign-in link {badLink}, so you stay signed in as before.
    </p>
  )
}
