import { createLiveClient } from 'cronfire/live'
import { Environment, Network, Observable } from 'relay-runtime'

// A real app gets this from its own sign-in.
const token = new URLSearchParams(location.hash.slice(1)).get('token')

const live = createLiveClient({ url: `${location.origin.replace('http', 'ws')}/graphql`, token })

async function request({ text }, variables) {
  const response = await fetch('/graphql', {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ query: text, variables }),
  })
  return response.json()
}

const subscribe = ({ text }, variables) => Observable.create((sink) => live.subscribe({ query: text, variables }, sink))

export const environment = new Environment({ network: Network.create(request, subscribe) })
