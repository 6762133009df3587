import { inOrder } from '../../client/in-order.ts'
import type { Kind } from '../../spec/index.ts'

/** A target's fields as a file lists them. */
export const fileFields = ({ fields }: Kind) => inOrder(fields, ['command'], ['timeoutSeconds'])
