// Review actions, shared by the mouse and keyboard handlers.

appendMissingRows();
const list = new PairList();

function redraw() {
  list.draw();
  if (list.openedIndex >= 0) drawDetails(view.rows[list.openedIndex]);
  drawStatus();
}

function drawStatus() {
  const lines = decisions.keys.map((key) => decisions.getCells(key));
  const countDecisions = (/** @type {string} */ decision) => lines.filter((line) => line.decision === decision).length;
  const parts = [
    `${formatNumber(countDecisions("accept"))} accepted`,
    `${formatNumber(countDecisions("reject"))} rejected`,
    countDecisions("add") ? `${formatNumber(countDecisions("add"))} added` : "",
    countDecisions("remove") ? `${formatNumber(countDecisions("remove"))} removed` : "",
    formatSampleProgress(),
  ];
  getElement("progress").textContent = parts.filter(Boolean).join(" · ");
  getElement("unsaved").textContent = decisions.unsavedCount ? `${formatNumber(decisions.unsavedCount)} unsaved` : "";
  getElement("unstored").hidden = decisions.canStore;
  getElement("conflicts").hidden = decisions.conflictCount === 0;
  getElement("replaced").hidden = decisions.replacedLines.size === 0;
  getElement("review-order").hidden = !isOriginReport || view.column === "score";
  getElement("chart-cell").hidden = !view.chartCell;
  queryElement("#undo", HTMLButtonElement).disabled = !decisions.canUndo;
  for (const heading of getElement("headings").querySelectorAll("button")) {
    heading.dataset.order = heading.value !== view.column ? "" : isDescending() ? "descending" : "ascending";
  }
}

function refreshList() {
  filterRows();
  list.reset();
  drawStatus();
}

/** @param {string} column */
function sortBy(column) {
  view.descending = column === view.column && !view.descending;
  view.column = column;
  view.sortsByMatch = false;
  sortRows();
  refreshList();
}

/** @param {number} position */
function selectPosition(position) {
  list.select(position);
  redraw();
}

/**
 * Does not refilter: the row stays listed until the filters change, so the list does not shift.
 * @param {number} row
 * @param {Cells} cells
 */
function applyCorrection(row, cells) {
  storeCorrection(row, cells);
  list.draw();
  drawStatus();
}

/**
 * @param {number} row
 * @param {Cells} cells
 */
function storeCorrection(row, cells) {
  decisions.applyChanges(isOriginReport ? getWordChanges(row, cells) : [[getRowKey(row), cells]]);
  searchFields.donor.refresh(row);
  searchFields.gloss.refresh(row);
}

/** @type {Record<string, (row: number) => Cells>} */
const PAIR_ACTIONS = {
  accept: (row) => ({ decision: getAcceptValue(row) }),
  reject: () => ({ decision: "reject" }),
  clear: (row) => ({
    ...NO_ALIGNMENT,
    decision: getUndecidedValue(row),
    kind: getRevertValue("kind", row),
    new_donor: getRevertValue("donor", row),
    donor_ipa: "",
    recipient_ipa: "",
  }),
};
const DECISION_ACTIONS = isOriginReport ? WORD_ACTIONS : PAIR_ACTIONS;

/**
 * Cells that clear the decision, and keep all corrections. A pair with a new donor is accepted.
 * @param {number} row
 * @returns {Cells}
 */
function getClearedDecisionCells(row) {
  if (isOriginReport) return WORD_ACTIONS.clear(row);
  const hasNewDonor = getDonor(row) !== getOriginalValue("donor", row);
  return { decision: hasNewDonor ? getAcceptValue(row) : getUndecidedValue(row) };
}

/**
 * @param {string} kind
 * @returns {(row: number) => Cells}
 */
const createAcceptAction = (kind) => (row) => ({ decision: getAcceptValue(row), kind });

function undoLastChange() {
  const key = decisions.undo();
  const position = key === undefined ? -1 : view.rows.findIndex((row) => getRowKey(row) === key || getEntryKey(row) === key);
  if (position >= 0) for (const field of [searchFields.donor, searchFields.gloss]) field.refresh(view.rows[position]);
  selectPosition(position < 0 ? list.selectedIndex : position);
}

function saveCorrections() {
  if (decisions.lacksPrivateCells) openDialog("notes-dialog");
  else downloadCorrections("corrections.tsv");
}

/** @param {string} fileName */
function downloadCorrections(fileName) {
  const file = new Blob([decisions.toTsv()], { type: "text/tab-separated-values" });
  createElement("a", { href: URL.createObjectURL(file), download: fileName }).click();
  decisions.markSaved();
  redraw();
}

/**
 * Adds a pair, or accepts it if it is one of `matchingRows`, possibly below the threshold.
 * @param {{donor: string, recipient: string, gloss: string, kind: string}} pair
 * @param {number[]} matchingRows
 */
function addPair({ donor, recipient, gloss, kind }, matchingRows) {
  const row = matchingRows.find((row) => getKind(row) === kind) ?? matchingRows[0] ?? appendRow(buildKey(donor, recipient), kind);
  const hasNewGloss = gloss !== "" && gloss !== getGloss(row);
  applyCorrection(row, { ...createAcceptAction(kind)(row), ...(hasNewGloss && { decision: "add", gloss }) });
  clearFilters();
  getInput("search").value = getCell("recipient", row);
  view.sortsByMatch = true;
  sortRows();
  refreshList();
  selectPosition(view.rows.indexOf(row));
}

/** @param {string} status */
function filterByStatus(status) {
  clearFilters();
  getSelect("status").value = status;
  refreshList();
}
