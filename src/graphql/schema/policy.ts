import { policyFields, type Policy as Shape } from '../../spec/policy.ts'
import { builder } from '../builder.ts'
import { inputFields, outputFields } from './from-spec.ts'

export const Policy = builder.objectRef<Shape>('Policy').implement({
  description: 'How a job deals with downtime, overlap, failure and silence.',
  fields: (t) => outputFields(t, policyFields),
})

export const PolicyInput = builder.inputType('PolicyInput', {
  description: 'In an update, what is left out is kept, and null restores the default.',
  fields: (t) => inputFields(t, policyFields),
})
