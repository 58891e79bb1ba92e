// Keyboard shortcuts. A decision key applies only to a visible selected row, and never auto-repeats.

/** @type {Record<string, (row: number) => Cells>} */
const DECISION_KEYS = {
  a: DECISION_ACTIONS.accept,
  r: DECISION_ACTIONS.reject,
  c: DECISION_ACTIONS.clear,
  ...(isOriginReport
    ? { n: WORD_ACTIONS.native, x: WORD_ACTIONS.remove }
    : { l: createAcceptAction("loan"), n: createAcceptAction("name"), i: createAcceptAction("international"), g: createAcceptAction("cognate") }),
};

/** @type {Record<string, () => number>} */
const NAVIGATION_KEYS = {
  j: () => list.selectedIndex + 1,
  k: () => list.selectedIndex - 1,
  arrowdown: () => list.selectedIndex + 1,
  arrowup: () => list.selectedIndex - 1,
  pagedown: () => list.selectedIndex + list.visibleRowCount,
  pageup: () => list.selectedIndex - list.visibleRowCount,
  home: () => 0,
  end: () => view.rows.length - 1,
};

/** @type {Record<string, () => void>} */
const LIST_KEYS = {
  u: undoLastChange,
  e: () => {
    if (list.selectedRow !== undefined) list.toggleDetails(list.selectedIndex);
    redraw();
  },
  d: () => {
    if (list.openedIndex !== list.selectedIndex) LIST_KEYS.e();
    getInput("new-donor").select();
  },
  ...(isOriginReport && {
    o: () => {
      if (list.openedIndex !== list.selectedIndex) LIST_KEYS.e();
      getElement("new-origin").focus();
    },
  }),
};

/** @type {Record<string, () => void>} */
const PAGE_KEYS = { s: saveCorrections, "/": () => getInput("search").select(), ...(!isOriginReport && { "+": BUTTON_ACTIONS.add }) };

/** @param {string} key */
function handleDecisionKey(key) {
  const row = list.selectedRow;
  if (row === undefined) return;
  if (!list.isSelectionVisible) return list.scrollToSelection();
  if (Object.hasOwn(DECISION_KEYS, key)) {
    applyCorrection(row, DECISION_KEYS[key](row));
    selectPosition(key === "c" ? list.selectedIndex : list.selectedIndex + 1);
  } else if (list.openedIndex === list.selectedIndex) {
    getElement(isOriginReport ? "competitors" : "donors").querySelectorAll("button")[Number(key) - 1]?.click();
  }
}

addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (document.querySelector("dialog[open]")) return;
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
    if (event.key === "Enter" || event.key === "Escape") {
      event.preventDefault();
      // Redrawing restores the committed text, so that the blur commits nothing.
      if (event.key === "Escape" && hasUncommittedText(target)) drawDetails(view.rows[list.openedIndex]);
      target.blur();
    }
    return;
  }
  // With a non-Latin layout, such as Arabic or Russian, use the physical key's Latin letter.
  const isLatin = /^[ -~]+$/.test(event.key);
  const key = (isLatin ? event.key : event.code.replace(/^(Key|Digit)/, "")).toLowerCase();
  /** @type {(() => void) | undefined} */
  let action = PAGE_KEYS[key];
  // When the list is outside the viewport, arrow keys scroll the page.
  if (list.isVisible) {
    if (Object.hasOwn(NAVIGATION_KEYS, key)) action = () => selectPosition(NAVIGATION_KEYS[key]());
    else if (Object.hasOwn(DECISION_KEYS, key) || /^[1-9]$/.test(key)) action = () => handleDecisionKey(key);
    else action ??= LIST_KEYS[key];
  } else if (key === "j" && getElement("list").getBoundingClientRect().top > 0) action = () => list.scrollToSelection();
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || Object.hasOwn(NAVIGATION_KEYS, key)) action();
});

refreshList();
prepareSearch();
