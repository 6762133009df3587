import type { TargetInput as Given } from '../../commands/inputs/target.ts'
import { targetKinds } from '../../spec/targets.ts'
import { oneOfInput } from './from-spec.ts'

export const TargetInput = oneOfInput<Given>('TargetInput', 'Exactly one kind of target.', targetKinds)
