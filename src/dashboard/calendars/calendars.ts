import { useSteadyQuery } from '../api/live-query.ts'
import { graphql } from '../generated/index.ts'

const CalendarsQuery = graphql(`
  query Calendars {
    calendars(first: 100) { nodes { id name description weekdays } pageInfo { hasNextPage } }
  }
`)

// An empty list names no type, so the cache must be told which mutations outdate it.
export const OUTDATED_BY_SAVES = { additionalTypenames: ['Calendar', 'DeleteCalendarPayload'] }

export const useCalendars = () =>
  useSteadyQuery({ query: CalendarsQuery, context: OUTDATED_BY_SAVES, requestPolicy: 'cache-and-network' })
