import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from '@apollo/client'
import { GraphQLWsLink } from '@apollo/client/link/subscriptions'
import { createLiveClient } from 'cronfire/live'

// A real app gets this from its own sign-in.
const token = new URLSearchParams(location.hash.slice(1)).get('token')

export const client = new ApolloClient({
  cache: new InMemoryCache(),
  link: ApolloLink.split(
    ({ operationType }) => operationType === 'subscription',
    new GraphQLWsLink(createLiveClient({ url: `${location.origin.replace('http', 'ws')}/graphql`, token })),
    new HttpLink({ uri: '/graphql', headers: { authorization: `Bearer ${token}` } }),
  ),
})
