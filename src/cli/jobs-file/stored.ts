/** Stands for a secret that the server holds and never gives back. */
export const STORED = '<stored>'
