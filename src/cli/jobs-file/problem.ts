export type Path = readonly PropertyKey[]

/** Something that is wrong in a jobs file. */
export interface Problem {
  path: Path
  message: string
  /** Where in the text, if the path does not tell. */
  offset?: number
}
