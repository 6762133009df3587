export function present<Value>(value: Value | null | undefined): Value {
  if (value == null) throw new Error('The server left out something that the demo needs')
  return value
}
