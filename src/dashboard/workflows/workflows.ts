// An empty list names no type, so the cache must be told which mutations outdate it.
export const OUTDATED_BY_SAVES = { additionalTypenames: ['Workflow'] }

export const TRAIL = [{ href: '/workflows', label: 'Workflows' }]
