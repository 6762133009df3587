// Preloaded into a server, with --expose-gc. On SIGUSR2 it prints the memory that survives a collection.
process.on('SIGUSR2', () => {
  globalThis.gc()
  setImmediate(() => {
    globalThis.gc()
    const { heapUsed, arrayBuffers, rss } = process.memoryUsage()
    process.stdout.write(`memory ${JSON.stringify({ heapUsed, arrayBuffers, rss })}\n`)
  })
})
