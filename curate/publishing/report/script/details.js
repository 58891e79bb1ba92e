// The details panel under a row: its forms, examples and correction fields.

const ALIGNMENT_COLUMNS = ["head", "consonant", "vowel", "prefix", "suffix"];
const NO_ALIGNMENT = Object.fromEntries(ALIGNMENT_COLUMNS.map((name) => [name, ""]));

/**
 * The table's value for field `name`, or "" if it was computed for a different donor.
 * @param {string} name
 * @param {number} row
 */
function getTableValue(name, row) {
  if (name === "gloss") return getCell("gloss", row);
  if (name === "new_donor" && isOriginReport) return getEtymon(row);
  if (name === "new_donor") return getBaseValue("donor", row);
  if (name === "donor_ipa") {
    const segments = getLinks(row).filter((link) => link.donor).map((link) => link.stress + link.donor);
    return getDonor(row) === getCell("donor", row) ? getCell(name, row) || segments.join(" ") : "";
  }
  if (name === "recipient_ipa") return getCell(name, row) || getLinks(row).flatMap((link) => link.recipientSegments).join(" ");
  return "";
}

/**
 * The committed text of field `name`.
 * @param {string} name
 * @param {number} row
 */
const getFieldValue = (name, row) => (name === "gloss" ? getGloss(row) : getLine(row)[name] || getTableValue(name, row));

/**
 * The correction cells for entering `text` in field `name`. The table's own value clears them.
 * @param {string} name
 * @param {string} text
 * @param {number} row
 * @returns {Cells}
 */
function getCellsForField(name, text, row) {
  if (name === "note") return { note: text };
  if (name === "gloss" && (isOriginReport || !text)) return { gloss: text };
  if (name === "gloss") return { decision: "add", gloss: text };
  if (isOriginReport) return getOriginCells(row, isLanguage(getKind(row)) ? getKind(row) : UNIDENTIFIED_DONOR, text);
  if (name === "new_donor") {
    const new_donor = text && text !== getTableValue(name, row) ? text : getRevertValue("donor", row);
    return { ...NO_ALIGNMENT, new_donor, donor_ipa: "", decision: getAcceptValue(row) };
  }
  const isUnchanged = !getFileLine(row)?.[name] && text === getTableValue(name, row);
  return { ...NO_ALIGNMENT, [name]: isUnchanged ? "" : text };
}

/**
 * An error message if the next run would refuse or ignore `text` in field `name`, otherwise "".
 * @param {string} name
 * @param {string} text
 */
function getFieldError(name, text) {
  if (text && data.corrections.missingValues.includes(text)) return `“${text}” is read as an empty cell.`;
  return name.endsWith("_ipa") ? getIpaError(text) : "";
}

/** @param {number} row */
function drawDetails(row) {
  for (const field of getElement("details").querySelectorAll("input")) {
    field.value = getFieldValue(field.name, row);
    field.setCustomValidity("");
  }
  for (const button of getElement("kinds").querySelectorAll("button")) {
    button.ariaPressed = String(isRemoved(row) ? button.value === "remove" : button.value === getKind(row));
  }
  if (isOriginReport) getSelect("new-origin").value = getKind(row);
  const otherDonors = getCell("other_donors", row).split(";").map((donor) => donor.trim());
  const donors = [...new Set([getOriginalValue("donor", row), getCell("donor", row), ...otherDonors])].filter(Boolean);
  const choices = (isOriginReport && getKind(row) !== getCell("kind", row) ? [] : donors).map((value, index) =>
    createElement(
      "button",
      { value, name: "donor", type: "button", ariaPressed: String(value === getDonor(row)) },
      createElement("small", {}, isOriginReport ? "" : `${index + 1} `),
      createElement("bdi", { lang: data.codes[0] }, value),
    ),
  );
  getElement("donors").replaceChildren(...(donors.length > 1 ? choices : []));
  getElement("forms").replaceChildren(...drawEvidence(row), ...(isOriginReport ? [] : drawForms(row)));
}

/** @param {number} row */
function drawForms(row) {
  /** @type {Form[]} */
  const fallbackForms = getCell("example", row)
    ? [[getCell("recipient", row), null, getCell("example", row), getCell("example_place", row)]]
    : [];
  const forms = getForms(row).length ? getForms(row) : fallbackForms;
  if (!forms.length) return [createElement("p", { className: "note" }, "No forms or examples from text.")];
  const lines = forms.map(([form, count, example, location]) =>
    createElement(
      "tr",
      { className: isFormRemoved(row, form) ? "removed" : "" },
      createElement("th", { scope: "row" }, createElement("bdi", { lang: data.codes[1] }, form)),
      createElement("td", { className: "number" }, count === null ? "" : `${formatNumber(count)}×`),
      createElement(
        "td",
        {},
        drawExample(example, [form]),
        createElement("small", {}, location && !example ? `${location} (not quoted)` : location),
      ),
      // A line that names the headword would reject the whole pair.
      createElement("td", {}, recipientIdentity.createMatcher(form)(getCell("recipient", row)) ? "" : drawRemoveButton(row, form)),
    ),
  );
  return [createElement("table", {}, ...lines)];
}

/**
 * @param {number} row
 * @param {string} form
 */
const getFormKey = (row, form) => buildKey(getOriginalValue("donor", row), form);

/**
 * @param {number} row
 * @param {string} form
 */
const isFormRemoved = (row, form) => form !== getCell("recipient", row) && decisions.getCells(getFormKey(row, form)).decision === "reject";

/**
 * @param {number} row
 * @param {string} form
 */
function drawRemoveButton(row, form) {
  const label = `Remove the form ${form}`;
  return createElement("button", { name: "form", value: form, title: label, ariaLabel: label, ariaPressed: String(isFormRemoved(row, form)) }, "✕");
}
