// Event handlers for buttons, menus and forms.

/** @param {Event} event */
const getClickedButton = ({ target }) => (target instanceof Element ? target.closest("button") : null);

getElement("rows").addEventListener("click", (event) => {
  const element = event.target instanceof Element ? event.target.closest(".row") : null;
  const action = getClickedButton(event)?.value;
  // Ignore the second click of a double click, which would undo the first.
  if (!(element instanceof HTMLElement) || event.detail > 1) return;
  if (!action && !getSelection()?.isCollapsed) return; // redrawing would clear the text selection
  list.selectedIndex = Number(element.dataset.position);
  const row = view.rows[list.selectedIndex];
  if (action === "details") list.toggleDetails(list.selectedIndex);
  else if (action === getDecision(row) && !clickCommitsInput) applyCorrection(row, getClearedDecisionCells(row));
  else if (action) applyCorrection(row, DECISION_ACTIONS[action](row));
  clickCommitsInput = false;
  redraw();
});

getElement("details").addEventListener("click", (event) => {
  const button = getClickedButton(event);
  if (!button) return;
  const row = view.rows[list.openedIndex];
  if (button.name === "kind") applyCorrection(row, createAcceptAction(button.value)(row));
  else if (button.name === "donor") applyCorrection(row, getCellsForField("new_donor", button.value, row));
  else if (button.name === "origin") applyCorrection(row, getOriginCells(row, button.value, button.dataset.etymon));
  else if (button.name === "form") {
    decisions.applyChanges([[getFormKey(row, button.value), { decision: isFormRemoved(row, button.value) ? "" : "reject" }]]);
  } else applyCorrection(row, DECISION_ACTIONS[button.name](row));
  redraw();
});
document.getElementById("new-origin")?.addEventListener("change", () => {
  const row = view.rows[list.openedIndex];
  applyCorrection(row, getOriginCells(row, getSelect("new-origin").value));
  redraw();
});

/**
 * Whether `field` is in the open details panel and has uncommitted text.
 * @param {EventTarget | null} field
 * @returns {field is HTMLInputElement}
 */
function hasUncommittedText(field) {
  if (!(field instanceof HTMLInputElement && getElement("details").contains(field)) || list.openedIndex < 0) return false;
  const row = view.rows[list.openedIndex];
  return readInput(field.id) !== getFieldValue(field.name, row);
}

/**
 * Commits `field`. Called on change and on pagehide, so that no input is lost.
 * @param {EventTarget | null} field
 */
function commitField(field) {
  if (!hasUncommittedText(field)) return;
  const [row, text] = [view.rows[list.openedIndex], readInput(field.id)];
  field.setCustomValidity(getFieldError(field.name, text));
  if (!field.reportValidity()) return;
  storeCorrection(row, getCellsForField(field.name, text, row));
  getInput("donor-ipa").value = getLine(row).donor_ipa || getTableValue("donor_ipa", row);
  drawStatus();
  // Defer redrawing during a click, or its button would be replaced before pointerup.
  if (!isPointerDown) redraw();
}

let isPointerDown = false;
// A click on ✓ directly after typing confirms the input instead of toggling the decision off.
let clickCommitsInput = false;
addEventListener("pointerdown", () => {
  isPointerDown = true;
  clickCommitsInput = hasUncommittedText(document.activeElement);
});
addEventListener("pointerup", () => (isPointerDown = false));
getElement("details").addEventListener("change", ({ target }) => commitField(target));
getElement("details").addEventListener("focusout", () => {
  if (isPointerDown) addEventListener("click", () => list.draw(), { once: true });
});
addEventListener("pagehide", () => commitField(document.activeElement));

getElement("search").addEventListener("input", () => {
  view.sortsByMatch = true;
  refreshList();
});
for (const id of ["kind", "split", "status"]) getElement(id).addEventListener("change", refreshList);
getElement("headings").addEventListener("click", (event) => {
  const heading = getClickedButton(event);
  if (heading) sortBy(heading.value);
});
getElement("jump").addEventListener("change", () => selectPosition(Math.floor(getInput("jump").valueAsNumber || 1) - 1));

/** @param {string} id */
const openDialog = (id) => queryElement(`#${id}`, HTMLDialogElement).showModal();

/** @type {Record<string, () => void>} */
const BUTTON_ACTIONS = {
  save: saveCorrections,
  undo: undoLastChange,
  restore: () => {
    decisions.restoreReplacedLines();
    appendMissingRows();
    filterByStatus("unsaved");
  },
  add: () => openDialog("add-dialog"),
  sample: () => openDialog("sample-dialog"),
  unsaved: () => filterByStatus("unsaved"),
  "chart-cell": () => filterByStatus(""),
  "review-order": () => sortBy("score"),
  "show-hidden": () => {
    const query = getInput("search").value;
    clearFilters();
    getInput("search").value = query;
    getSelect("status").value = "every";
    refreshList();
  },
};
for (const [id, action] of Object.entries(BUTTON_ACTIONS)) getElement(id).addEventListener("click", action);

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[value=cancel]")?.addEventListener("click", () => dialog.close());
}
getElement("add-dialog").addEventListener("input", () => getInput("add-donor").setCustomValidity(""));
getElement("add-dialog").addEventListener("submit", (event) => {
  const [donor, recipient, gloss] = ["add-donor", "add-recipient", "add-gloss"].map(readInput);
  const rows = findPairRows(donor, recipient);
  const pairs = new Set(rows.map((row) => `${getOriginalValue("donor", row)} → ${getCell("recipient", row)}`));
  if (pairs.size > 1) {
    event.preventDefault();
    getInput("add-donor").setCustomValidity(`This matches several pairs. Spell it as one of ${[...pairs].join(", ")}.`);
    getInput("add-donor").reportValidity();
    return;
  }
  addPair({ donor, recipient, gloss, kind: getSelect("add-kind").value }, rows);
  if (event.target instanceof HTMLFormElement) event.target.reset();
});
getElement("sample-dialog").addEventListener("submit", () => {
  selectSample(getSelect("sample-kind").value, getInput("sample-size").valueAsNumber, readInput("sample-judge"));
  filterByStatus("sample");
});

getElement("notes-dialog").addEventListener("submit", () => downloadCorrections("corrections-without-notes.tsv"));
getElement("notes-file").addEventListener("change", async () => {
  const [file] = getInput("notes-file").files ?? [];
  if (!file) return;
  try {
    decisions.importPrivateCells(parseCorrectionsFile(await file.arrayBuffer()));
  } catch {
    getElement("notes-error").textContent = `${file.name} is not a corrections file in TSV or CSV, encoded as UTF-8 or UTF-16.`;
    return;
  }
  queryElement("#notes-dialog", HTMLDialogElement).close();
  saveCorrections();
});

// Another tab has changed the decisions.
addEventListener("storage", () => {
  decisions.load();
  appendMissingRows();
  list.draw();
  drawStatus();
});
addEventListener("beforeunload", (event) => {
  if (!decisions.canStore && decisions.unsavedCount) event.preventDefault();
});
