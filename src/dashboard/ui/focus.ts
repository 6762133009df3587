const isUsable = (element: HTMLElement) =>
  element.isConnected && !element.matches(':disabled') && element.checkVisibility({ visibilityProperty: true })

/**
 * When the control that has the focus goes or is disabled, a browser starts again from the top of the page. This keeps
 * the focus on what was around it, and not on another button, which a second Enter would press.
 */
export function keepFocus() {
  /** The control, and then its ancestors as they were. */
  let trail: HTMLElement[] = []
  let standIn: HTMLElement | undefined

  addEventListener('focusin', (event) => {
    if (event.target !== standIn) trail = event.composedPath().filter((node) => node instanceof HTMLElement)
  })
  addEventListener('pointerdown', () => {
    trail = []
  })

  function mend() {
    const [control] = trail
    const active = document.activeElement
    if (!control || (active !== control && active !== standIn && active !== document.body)) return
    const nearest = trail.find(isUsable)
    if (!nearest || nearest === active || nearest === document.body) return
    standIn = nearest === control ? undefined : nearest
    if (standIn && !standIn.hasAttribute('tabindex')) {
      standIn.tabIndex = -1
      standIn.addEventListener('blur', () => nearest.removeAttribute('tabindex'), { once: true })
    }
    nearest.focus({ preventScroll: true })
  }
  new MutationObserver(mend).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ['disabled', 'class', 'open'],
  })
}
