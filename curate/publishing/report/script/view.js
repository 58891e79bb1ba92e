// Filtering and sorting of the listed rows.

/** @typedef {{segment: string, rows: Set<number>}} ChartCell */

const view = {
  column: "score",
  descending: false,
  /** Whether search results are sorted by match rank. Clicking a heading turns this off. */
  sortsByMatch: true,
  sorted: data.reviewOrder,
  /** @type {number[]} */
  rows: [],
  /** @type {ChartCell | null} */
  chartCell: null,
};

/** @param {number} row */
const isRowUnsaved = (row) => mayHaveLine(row) && (decisions.isUnsaved(getRowKey(row)) || (isOriginReport && decisions.isUnsaved(getEntryKey(row))));

/** @type {Record<string, (row: number) => boolean>} */
const STATUS_FILTERS = {
  "": (row) => !isExcluded(row),
  none: (row) => !getCell("origin", row) && !getDecision(row),
  accept: (row) => getDecision(row) === "accept",
  reject: (row) => getDecision(row) === "reject",
  unsaved: isRowUnsaved,
  sample: (row) => getSamples(getLine(row)).length > 0,
  under: (row) => getCell("origin", row) === "under",
  every: () => true,
};

/** @type {Record<string, (row: number) => string>} */
const SORT_KEYS = {
  donor: getDonor,
  recipient: (row) => getCell("recipient", row),
  kind: getKind,
  gloss: getGloss,
  decision: getDecision,
};

/** The score order is reversed for pairs below the threshold, so that the highest come first. */
const isDescending = () => view.descending !== (view.column === "score" && getSelect("status").value === "under");

/** Sets `view.rows`, and updates the not-found message. */
function filterRows() {
  const query = readInput("search");
  const [kind, split, status] = ["kind", "split", "status"].map((id) => getSelect(id).value);
  const matches = query ? searchRows(query) : null;
  const { chartCell } = view;
  view.rows = view.sorted.filter(
    (row) =>
      (!matches || matches[row] < MATCH.none) &&
      (!chartCell || chartCell.rows.has(row)) &&
      (!kind || getKind(row) === kind) &&
      (!split || getCell("split", row) === split) &&
      STATUS_FILTERS[status](row),
  );
  if (isDescending() !== view.descending) view.rows.reverse();
  if (matches && view.sortsByMatch) view.rows.sort((a, b) => matches[a] - matches[b]);
  updateSearchMessage(query, matches);
}

/**
 * @param {string} query
 * @param {Uint8Array | null} matches
 */
function updateSearchMessage(query, matches) {
  const isMissing = matches !== null && !view.rows.some((row) => matches[row] <= MATCH.word);
  const isHidden = isMissing && matches.some((match) => match <= MATCH.word);
  const partialMatchNote = view.rows.length ? " These only contain it." : "";
  const message = isHidden ? `“${query}” is filtered out, or under the threshold.` : `No entry has the word “${query}”.`;
  getElement("not-found").textContent = isMissing ? message + partialMatchNote : "";
  getElement("show-hidden").hidden = !isHidden;
}

function sortRows() {
  const getSortKey = SORT_KEYS[view.column];
  view.sorted = data.reviewOrder;
  if (getSortKey) {
    const values = data.scores.map((_, row) => getSortKey(row));
    const { compare } = new Intl.Collator(data.codes[view.column === "recipient" ? 1 : 0]);
    // Rows are embedded in code point order of their loanwords, so they are nearly sorted already.
    const start = view.column === "recipient" ? [...values.keys()] : view.sorted;
    view.sorted = start.toSorted((a, b) => compare(values[a], values[b]));
  }
  if (view.column === "probability") view.sorted = view.sorted.toSorted((a, b) => (data.scores[a] ?? 2) - (data.scores[b] ?? 2));
  if (view.descending) view.sorted = view.sorted.toReversed();
}

function clearFilters() {
  getInput("search").value = "";
  for (const id of ["kind", "split", "status"]) getSelect(id).value = "";
  view.chartCell = null;
}
