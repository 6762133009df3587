import { createContext, type ReactNode, use } from 'react'
import type { Viewer_PrincipalFragment, ViewerQuery } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'

export const ViewerFragment = graphql(`
  fragment Viewer_principal on Principal { id name role allowedTargets home: tenant { id } }
`)

/** `home` is the tenant that the viewer belongs to, and `tenant` the one that it works in. */
export const ViewerContext = createContext<(Viewer_PrincipalFragment & Pick<ViewerQuery, 'tenant'>) | null>(null)

/** Renders what needs `useViewer`, once the viewer is known. */
export function WithViewer({ children, placeholder }: { children: ReactNode; placeholder?: ReactNode }) {
  return use(ViewerContext) ? children : placeholder
}

/** Who is signed in. What may be done to a job or a fire comes with it, as `availableActions`. */
export function useViewer() {
  const viewer = use(ViewerContext)
  if (!viewer) throw new Error('useViewer needs WithViewer around it')
  return {
    ...viewer,
    ofService: !viewer.home && viewer.role !== 'AGENT',
    isAdmin: viewer.role === 'ADMIN',
    mayCreate: viewer.role !== 'VIEWER',
    mayApprove: viewer.role === 'ADMIN' || viewer.role === 'EDITOR',
  }
}
