// The pairs embedded by report/data.py, and their values after applying the decisions.

/**
 * @typedef {object} CorrectionsFile
 * @property {boolean} isGiven
 * @property {string[]} columns
 * @property {string[]} missingValues
 * @property {Cells[]} lines
 * @property {Record<string, number>[]} privateChecksums For each line, by column, of the cells that are not embedded.
 * @property {boolean} hasUserColumns
 */
/** @typedef {{donor: string, recipientSegments: string[], stress: string}} Link */
/** @typedef {[form: string, count: number | null, example: string, location: string]} Form */
/**
 * A column is either a dense array, or a sparse object of its non-empty cells by row index.
 * @typedef {object} PageData
 * @property {string[]} codes
 * @property {IdentityTables[]} identities
 * @property {Cells} glossVariants
 * @property {IpaGrammar} ipaGrammar
 * @property {Record<string, Record<number, string>>} columns
 * @property {Record<string, [values: string[], digits: string]>} coded
 * @property {(number | null)[]} scores
 * @property {[string, string[], string][]} links
 * @property {number[]} reviewOrder
 * @property {Record<string, Form[]>} forms
 * @property {CorrectionsFile} corrections
 * @property {string} listId
 * @property {Cells} [originNames] Only in the report on an origin table.
 */

const FIRST_LINK_CODE = 0x100;
const FIRST_CATEGORY_CODE = 0x30;
/** @type {Cells} */
const NO_CELLS = Object.freeze({});

/** @type {PageData} */
const data = JSON.parse(getElement("data").textContent ?? "");
const isOriginReport = data.originNames !== undefined;
const decisions = new Decisions(data.corrections, data.codes);
const [donorIdentity, recipientIdentity] = data.identities.map((tables) => new WordIdentity(tables));
/** @type {string[]} */
const rowKeys = [];
/** @type {Record<string, Record<number, string>>} */
const columns = { donor: [], recipient: [], kind: {}, origin: {}, ...data.columns };
for (const [name, [values, digits]] of Object.entries(data.coded)) {
  columns[name] = digits.split("").map((digit) => values[digit.charCodeAt(0) - FIRST_CATEGORY_CODE]);
}

const getRowCount = () => data.scores.length;

/**
 * @param {string} name
 * @param {number} row
 */
const getCell = (name, row) => columns[name]?.[row] ?? "";

/**
 * The donor or kind before any correction.
 * @param {"donor" | "kind"} name
 * @param {number} row
 */
const getOriginalValue = (name, row) => getCell(`original_${name}`, row) || getCell(name, row);

/** @param {number} row */
function getRowKey(row) {
  if (isOriginReport) return buildKey("", getCell("recipient", row));
  return (rowKeys[row] ??= buildKey(getOriginalValue("donor", row), getCell("recipient", row), getCell("of_kind", row)));
}

/**
 * A fast pre-check that avoids building keys, since few rows have a correction line.
 * @param {number} row
 */
const mayHaveLine = (row) => decisions.recipients.has(columns.recipient[row]);
/** @param {number} row */
const getLine = (row) => (mayHaveLine(row) ? decisions.getCells(getRowKey(row)) : NO_CELLS);
/** @param {number} row */
const getFileLine = (row) => (mayHaveLine(row) ? decisions.getFileLine(getRowKey(row)) : undefined);

/**
 * The value if the row's line does not override it: the original if the file has a line, else the table's.
 * @param {"donor" | "kind"} name
 * @param {number} row
 */
const getBaseValue = (name, row) => (getFileLine(row) ? getOriginalValue(name, row) : getCell(name, row));

/** @param {number} row */
const getDonor = (row) => (isOriginReport ? getEtymon(row) : getLine(row).new_donor || getBaseValue("donor", row));
/**
 * A pair's kind, or a word's origin.
 * @param {number} row
 */
const getKind = (row) => getLine(row)[isOriginReport ? "origin" : "kind"] || getBaseValue("kind", row);
/** @param {number} row */
function getGloss(row) {
  if (isOriginReport) return getEntryLine(row).gloss || getCell("gloss", row);
  return (getLine(row).decision === "add" && getLine(row).gloss) || getCell("gloss", row) || getLine(row).gloss || "";
}

/** @param {Cells} line */
const isDecided = ({ decision }) => Boolean(decision) && decision !== "undecided";

/**
 * `accept`, `reject`, or empty.
 * @param {number} row
 */
function getDecision(row) {
  if (isOriginReport) return getWordDecision(row);
  const line = getLine(row);
  if (line.decision === "reject") return "reject";
  if (isDecided(line) || (line.new_donor && line.new_donor !== getOriginalValue("donor", row))) return "accept";
  return getFileLine(row) ? "" : getCell("decision", row);
}

/**
 * The cell value that reverts a correction. If the file's correction is already applied to the
 * table, only the explicit original value reverts it.
 * @param {"donor" | "kind"} name
 * @param {number} row
 */
const getRevertValue = (name, row) => (getCell(`original_${name}`, row) && getFileLine(row) ? getOriginalValue(name, row) : "");

/**
 * A pair that the regenerated table will lack needs `add` instead of `accept`. So does a new gloss.
 * @param {number} row
 */
const getAcceptValue = (row) => (getCell("origin", row) || (getLine(row).decision === "add" && getLine(row).gloss) ? "add" : "accept");

/**
 * The file's decision may already be applied to the table, and then an empty cell would not clear it.
 * @param {number} row
 */
function getUndecidedValue(row) {
  const fileDecision = getFileLine(row)?.decision;
  if (!fileDecision) return "";
  return fileDecision === "add" && getCell("origin", row) ? "reject" : "undecided";
}

/**
 * Whether the row is undecided, and either below the threshold or added by the user.
 * @param {number} row
 */
const isExcluded = (row) => getCell("origin", row) !== "" && getDecision(row) === "";

/** @param {number} row */
const getForms = (row) => (Object.hasOwn(data.forms, getCell("recipient", row)) ? data.forms[getCell("recipient", row)] : []);

/**
 * @param {number} row
 * @returns {Link[]}
 */
function getLinks(row) {
  if (isOriginReport && !getDonor(row)) return [];
  return [...getCell("links", row)].map((code) => {
    const [donor, recipientSegments, stress] = data.links[(code.codePointAt(0) ?? 0) - FIRST_LINK_CODE];
    return { donor, recipientSegments, stress };
  });
}

/**
 * Whether the row's donor or pronunciations have changed since the table was aligned.
 * @param {number} row
 */
function needsAlignment(row) {
  if (isOriginReport && !getDonor(row)) return false;
  const [line, fileLine] = [getLine(row), getFileLine(row) ?? {}];
  const hasNewIpa = ["donor_ipa", "recipient_ipa"].some((name) => (line[name] ?? "") !== (fileLine[name] ?? ""));
  return hasNewIpa || getDonor(row) !== getCell("donor", row);
}

/**
 * @param {string} key
 * @param {string} kind
 */
function appendRow(key, kind) {
  const row = getRowCount();
  [columns.donor[row], columns.recipient[row]] = key.split("\t");
  columns.kind[row] = kind;
  columns.origin[row] = "added";
  rowKeys[row] = key;
  data.scores.push(null);
  data.reviewOrder.unshift(row);
  return row;
}

/**
 * The rows of the pair that `donor` and `recipient` name, ranked as in review/matching.py.
 * Rows of several pairs are returned if the spelling is ambiguous.
 * @param {string} donor
 * @param {string} recipient
 */
function findPairRows(donor, recipient) {
  const [matchesDonor, matchesRecipient] = [donorIdentity.createMatcher(donor), recipientIdentity.createMatcher(recipient)];
  const getDonors = (/** @type {number} */ row) => [getOriginalValue("donor", row), getDonor(row)];
  const rows = data.reviewOrder.filter((row) => matchesRecipient(getCell("recipient", row)) && getDonors(row).some(matchesDonor));
  const getPriority = (/** @type {number} */ row) => {
    const inexactness = getCell("recipient", row) !== recipient ? 2 : getDonors(row).includes(donor) ? 0 : 1;
    return 2 * inexactness + Number(isExcluded(row));
  };
  const bestPriority = Math.min(...rows.map(getPriority));
  return rows.filter((row) => getPriority(row) === bestPriority);
}

/**
 * Appends rows for corrections of pairs that the table lacks, so that they can be edited.
 * An unsaved line moves to the row that now has its pair in another spelling.
 */
function appendMissingRows() {
  if (isOriginReport) return;
  const missing = new Set(decisions.keys.filter((key) => !key.startsWith("\t") && ["add", "reject"].includes(decisions.getCells(key).decision)));
  for (let row = 0; missing.size && row < getRowCount(); row++) {
    if (mayHaveLine(row)) missing.delete(getRowKey(row));
  }
  for (const key of missing) {
    const [donor, recipient, kind] = key.split("\t");
    const rows = decisions.getFileLine(key) || kind ? [] : findPairRows(donor, recipient);
    if (rows.length === 1) decisions.moveLine(key, getRowKey(rows[0]));
    else appendRow(key, kind ?? "loan");
  }
}
