// A virtualised list: only the visible rows are in the DOM, and all rows have the same height.

// Browsers limit element height. The scroll position of a taller list is scaled.
const MAX_SCROLL_HEIGHT = 15_000_000;
const MAX_EXAMPLE_PREFIX_LENGTH = 26;

class PairList {
  #viewport = getElement("list");
  #body = getElement("rows");
  #details = getElement("details");
  /** Indices in `view.rows` of the selected row and of the row with open details (-1 if none). */
  selectedIndex = 0;
  openedIndex = -1;

  constructor() {
    this.#viewport.addEventListener("scroll", () => this.draw());
    addEventListener("resize", () => this.draw());
  }

  /** @returns {number | undefined} */
  get selectedRow() {
    return view.rows[this.selectedIndex];
  }

  get visibleRowCount() {
    return Math.floor(this.#viewport.clientHeight / this.#rowHeight);
  }

  reset() {
    this.selectedIndex = 0;
    this.openedIndex = -1;
    this.#viewport.scrollTop = 0;
    this.draw();
  }

  /** @param {number} position */
  select(position) {
    this.selectedIndex = Math.max(0, Math.min(position, view.rows.length - 1));
    if (this.openedIndex >= 0) this.openedIndex = this.selectedIndex;
    this.scrollToSelection();
  }

  /**
   * Keeps the row at the same screen position, even if a details panel above it closes.
   * @param {number} position
   */
  toggleDetails(position) {
    const screenOffset = this.#getOffset(position) - this.#top;
    this.selectedIndex = position;
    this.openedIndex = this.openedIndex === position ? -1 : position;
    this.#scrollTo(this.#getOffset(position) - screenOffset);
    this.scrollToSelection();
  }

  scrollToSelection() {
    const [top, bottom] = [this.#getOffset(this.selectedIndex), this.#getOffset(this.selectedIndex + 1)];
    this.#scrollTo(Math.min(top, Math.max(this.#top, bottom - this.#viewport.clientHeight)));
    this.draw();
    const element = this.openedIndex === this.selectedIndex ? this.#details : this.#body.querySelector(".current");
    element?.scrollIntoView({ block: "nearest" });
  }

  /** Whether the middle of the selected row is inside both the list and the viewport. */
  get isSelectionVisible() {
    const row = this.#body.querySelector(".current")?.getBoundingClientRect();
    if (!row) return false;
    const frame = this.#viewport.getBoundingClientRect();
    const middle = row.top + row.height / 2;
    return middle > Math.max(0, frame.top) && middle < Math.min(innerHeight, frame.bottom);
  }

  get isVisible() {
    const { top, bottom } = this.#viewport.getBoundingClientRect();
    return bottom > this.#rowHeight && top < innerHeight - this.#rowHeight;
  }

  draw() {
    this.#resize();
    const top = this.#top;
    const shift = this.#viewport.scrollTop - top;
    const first = this.#getPositionAt(top);
    const last = Math.min(view.rows.length - 1, this.#getPositionAt(top + this.#viewport.clientHeight - 1));
    const rows = [];
    for (let position = first; position <= last; position++) {
      const element = drawRow(position, this);
      element.style.top = `${this.#getOffset(position) + shift}px`;
      rows.push(element);
    }
    this.#body.replaceChildren(...rows);
    this.#details.hidden = this.openedIndex < 0;
    this.#details.style.top = `${this.#getOffset(this.openedIndex) + this.#rowHeight + shift}px`;
    getElement("empty").hidden = view.rows.length > 0;
    const range = view.rows.length ? `${formatNumber(first + 1)}–${formatNumber(last + 1)}` : "0";
    getElement("count").textContent = `${range} of ${formatNumber(view.rows.length)}`;
  }

  /** @param {string} name */
  #getCssLength(name) {
    return parseFloat(getComputedStyle(this.#viewport).getPropertyValue(name));
  }

  get #rowHeight() {
    return this.#getCssLength("--row");
  }

  get #detailsHeight() {
    return this.openedIndex < 0 ? 0 : this.#getCssLength("--details");
  }

  /** List pixels per scrolled pixel. */
  get #scale() {
    const [height, viewportHeight] = [this.#getOffset(view.rows.length), this.#viewport.clientHeight];
    return height > MAX_SCROLL_HEIGHT ? (height - viewportHeight) / (MAX_SCROLL_HEIGHT - viewportHeight) : 1;
  }

  get #top() {
    return this.#viewport.scrollTop * this.#scale;
  }

  /** @param {number} top */
  #scrollTo(top) {
    this.#resize();
    this.#viewport.scrollTop = top / this.#scale;
  }

  #resize() {
    this.#body.style.height = `${Math.min(MAX_SCROLL_HEIGHT, this.#getOffset(view.rows.length))}px`;
  }

  /** @param {number} position */
  #getOffset(position) {
    return position * this.#rowHeight + (position > this.openedIndex ? this.#detailsHeight : 0);
  }

  /** @param {number} top */
  #getPositionAt(top) {
    if (top < this.#getOffset(this.openedIndex + 1)) return Math.min(this.openedIndex, Math.floor(top / this.#rowHeight));
    return Math.floor((top - this.#detailsHeight) / this.#rowHeight);
  }
}

/**
 * @param {number} position
 * @param {PairList} list
 */
function drawRow(position, list) {
  const row = view.rows[position];
  const [decision, kind, score] = [getDecision(row), getKind(row), data.scores[row]];
  const label = isOriginReport ? getOriginName(kind) : kind;
  const states = [
    decision,
    position === list.selectedIndex ? "current" : "",
    isExcluded(row) ? "left-out" : "",
    isRowUnsaved(row) ? "unsaved" : "",
  ];
  /**
   * @param {string} value
   * @param {string} label
   * @param {string} icon
   * @param {boolean} isPressed
   */
  const createButton = (value, label, icon, isPressed) =>
    createElement("button", { value, title: label, ariaLabel: label, ariaPressed: String(isPressed) }, icon);
  const element = createElement(
    "div",
    { className: `row ${states.join(" ")}`, role: "listitem" },
    drawWord("donor", getDonor(row), isOriginReport && isLanguage(kind) ? kind : data.codes[0]),
    drawWord("recipient", getCell("recipient", row), data.codes[1]),
    createElement("div", { className: "links ipa" }, ...drawLinks(row)),
    createElement("div", { className: "score" }, score === null ? "–" : score.toFixed(2)),
    createElement("div", { className: "kind" }, kind && createElement("span", { className: `tag ${kind}`, title: label }, label)),
    createElement(
      "div",
      { className: "meaning" },
      createElement("div", { dir: "auto", title: getGloss(row) }, getGloss(row)),
      drawShortExample(row),
    ),
    createElement(
      "div",
      { className: "review" },
      createButton("accept", isExcluded(row) ? "Add to the list" : "Accept", "✓", decision === "accept"),
      createButton("reject", "Reject", "✕", decision === "reject"),
      createButton("details", "Evidence and corrections", "✎", position === list.openedIndex),
    ),
  );
  element.dataset.position = String(position);
  return element;
}

/**
 * @param {string} side
 * @param {string} word
 * @param {string} lang
 */
function drawWord(side, word, lang) {
  return createElement("div", { className: `word ${side}`, title: word }, createElement("bdi", { lang }, word));
}

/** @param {number} row */
function drawLinks(row) {
  if (needsAlignment(row) || (getCell("origin", row) && getDecision(row) === "accept" && !getCell("links", row))) {
    return [createElement("span", { className: "note" }, "aligned at the next run")];
  }
  return getLinks(row).map(({ donor, recipientSegments }) => {
    if (donor === "#") return createElement("span", { className: "boundary" });
    const [head, ...added] = donor ? recipientSegments : ["", ...recipientSegments];
    const isHighlighted = donor !== "" && donor.replace("ː", "") === view.chartCell?.segment.replace("ː", "");
    const lower = createElement("span", {}, head ?? "∅", createElement("i", {}, added.join("")));
    return createElement("span", { className: isHighlighted ? "link found" : "link" }, createElement("span", {}, donor), lower);
  });
}

/**
 * The row's example, truncated to `MAX_EXAMPLE_PREFIX_LENGTH` characters before the loanword.
 * @param {number} row
 */
function drawShortExample(row) {
  const words = [...getForms(row).map(([form]) => form), getCell("recipient", row)];
  const example = drawExample(getCell("example", row), words);
  const before = example.querySelector("mark")?.previousSibling;
  if (before instanceof Text && before.length > MAX_EXAMPLE_PREFIX_LENGTH) {
    before.data = "… " + before.data.slice(-MAX_EXAMPLE_PREFIX_LENGTH).replace(/^\S* /, "");
  }
  return example;
}

/**
 * Renders `text`, highlighting the longest of `words` that it contains.
 * @param {string} text
 * @param {string[]} words
 */
function drawExample(text, words) {
  const properties = { className: "example", dir: "auto", lang: data.codes[1] };
  const lower = text.toLowerCase();
  const [word] = words.filter((word) => word && lower.includes(word.toLowerCase())).sort((a, b) => b.length - a.length);
  if (!word) return createElement("div", properties, text);
  const start = lower.indexOf(word.toLowerCase());
  const end = start + word.length;
  const mark = createElement("mark", {}, text.slice(start, end));
  return createElement("div", properties, text.slice(0, start), mark, text.slice(end));
}
