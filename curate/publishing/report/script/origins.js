// Decisions about the words of an origin table. The column `kind` holds each row's origin.

const NATIVE = "native";
const UNIDENTIFIED_DONOR = "loan";

/** @type {Cells} */
const ORIGIN_NAMES = { derived: "Derivative", unlisted: "Unidentified donor", ...data.originNames };

/** @param {string} origin */
const getOriginName = (origin) => (ORIGIN_NAMES[origin] ??= /^[a-z]{2,3}$/.test(origin) ? (new Intl.DisplayNames("en", { type: "language" }).of(origin) ?? origin) : origin);

/** @param {string} origin */
const isLanguage = (origin) => !["", NATIVE, UNIDENTIFIED_DONOR].includes(origin);

/**
 * The key of the line that corrects the row's gloss or removes it. A word's entries share its origin.
 * @param {number} row
 */
const getEntryKey = (row) => buildKey("", getCell("recipient", row), getCell("of_gloss", row));
/** @param {number} row */
const getEntryLine = (row) => (mayHaveLine(row) ? decisions.getCells(getEntryKey(row)) : NO_CELLS);
/** @param {number} row */
const isRemoved = (row) => isOriginReport && getEntryLine(row).decision === "remove";

/** @param {number} row */
const getEtymon = (row) => getLine(row).new_donor || (getKind(row) === getCell("kind", row) ? getCell("donor", row) : "");

/**
 * A rejection names a donor language, so it does not apply to another one predicted since.
 * @param {number} row
 */
function getWordDecision(row) {
  const { origin, decision, donor_lang } = getLine(row);
  if (isRemoved(row)) return "reject";
  if (origin) return "accept";
  return decision === "reject" && donor_lang === getCell("kind", row) ? "reject" : "";
}

/**
 * The cells that label the word. Without `etymon`, the shown one is kept if `origin` is unchanged.
 * @param {number} row
 * @param {string} origin
 * @returns {Cells}
 */
function getOriginCells(row, origin, etymon = origin === getKind(row) ? getEtymon(row) : "") {
  return { origin, decision: origin && "accept", new_donor: etymon };
}

/** @type {Record<string, (row: number) => Cells>} */
const WORD_ACTIONS = {
  accept: (row) => getOriginCells(row, getKind(row)),
  reject: (row) => {
    const origin = getCell("kind", row);
    if (!isLanguage(origin)) return getOriginCells(row, origin === NATIVE ? UNIDENTIFIED_DONOR : NATIVE);
    return { origin: "", decision: "reject", new_donor: "", donor_lang: origin };
  },
  clear: (row) => ({ origin: "", decision: getUndecidedValue(row), new_donor: "" }),
  native: (row) => getOriginCells(row, NATIVE),
  remove: (row) => (isRemoved(row) ? { decision: "" } : { decision: "remove" }),
};

/**
 * Splits `cells` between the word's line and the entry's. Any decision takes back a removal.
 * @param {number} row
 * @param {Cells} cells
 * @returns {[string, Cells][]}
 */
function getWordChanges(row, cells) {
  const [wordKey, entryKey] = [getRowKey(row), getEntryKey(row)];
  if (cells.decision === "remove" && wordKey === entryKey) return [[entryKey, { ...cells, origin: "", new_donor: "" }]];
  if ("gloss" in cells || ("decision" in cells && !("origin" in cells))) return [[entryKey, cells]];
  if ("origin" in cells && isRemoved(row) && wordKey !== entryKey) return [[wordKey, cells], [entryKey, { decision: "" }]];
  return [[wordKey, cells]];
}
