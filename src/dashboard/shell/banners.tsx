import { CirclePause, TriangleAlert, WifiOff } from 'lucide-react'
import { connection } from '../api/socket.ts'
import { useStore } from '../api/store.ts'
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
  if (lost) {
    return (
      <p data-tone="warning">
        <WifiOff /> Connection lost. This page will catch up as soon as the server is back.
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
  return null
}
