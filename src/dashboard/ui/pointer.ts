/** How long after its last move over a list's link the pointer is taken to be aiming at it. */
const AIM_MS = 1500

let aimedAt = Number.NEGATIVE_INFINITY

/** For how much longer a list should keep still. */
export const aimLeftMs = () => aimedAt + AIM_MS - performance.now()

export function watchPointer() {
  addEventListener('pointermove', ({ target }) => {
    if (target instanceof Element && target.closest('tbody a, tbody label, li a')) aimedAt = performance.now()
  })

  // The second half of a double click lands on whatever the first has brought up, so it counts only where that is meant.
  function dropRepeat(event: MouseEvent) {
    if (event.detail < 2 || !(event.target instanceof Element)) return
    if (!event.target.closest('button, a, label') || event.target.closest('[data-repeats]')) return
    event.preventDefault()
    event.stopPropagation()
  }
  addEventListener('click', dropRepeat, { capture: true })
}
