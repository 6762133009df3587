const PATIENCE_MS = 2000

/** For callers, such as probes, to which a database that hangs is as good as one that is away. */
export function promptly<T>(read: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(Object.assign(new Error('The database does not answer'), { code: 'ETIMEDOUT' }))
    const timer = setTimeout(giveUp, PATIENCE_MS)
    read.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
