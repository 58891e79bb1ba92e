// Searching rows by word, with ranked matches.

/** Match ranks, best first. Ranks up to `word` are whole-word matches. */
const MATCH = { headword: 0, glossOrForm: 1, word: 2, partOfHeadword: 3, substring: 4, none: 5 };

/** @param {string} text */
const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/**
 * Returns a function that folds `variants`, case and accents, but keeps ガ distinct from カ.
 * @param {Cells} variants
 * @returns {(text: string) => string}
 */
function createFoldFunction(variants) {
  const variantPattern = new RegExp(Object.keys(variants).map(escapeRegExp).join("|") || "(?!)", "gu");
  return (text) =>
    text
      .normalize("NFKC")
      .replace(variantPattern, (variant) => variants[variant])
      .toLowerCase()
      .replace(variantPattern, (variant) => variants[variant])
      .replace(/[\u00c0-\u052f\u1e00-\u1fff]+/g, (letters) => letters.normalize("NFD").replace(/[\u0300-\u036f]/g, ""));
}

/** A searchable column. It is folded as one string, which is much faster than cell by cell. */
class SearchField {
  /** @type {string[]} */
  #cells = [];
  #readCell;

  /**
   * @param {(row: number) => string} readCell
   * @param {Cells} variants
   */
  constructor(readCell, variants) {
    this.#readCell = readCell;
    this.fold = createFoldFunction(variants);
  }

  get cells() {
    const start = this.#cells.length;
    if (start < getRowCount()) {
      const texts = Array.from({ length: getRowCount() - start }, (_, offset) => this.#readCell(start + offset));
      this.#cells = this.#cells.concat(this.fold(texts.join("\n")).split("\n"));
    }
    return this.#cells;
  }

  /** @param {number} row */
  refresh(row) {
    if (row < this.#cells.length) this.#cells[row] = this.fold(this.#readCell(row));
  }
}

const [donorVariants, recipientVariants] = data.identities.map(({ variants, marks }) => ({
  ...variants,
  // Accents are removed after decomposition; the other marks belong to no precomposed letter.
  ...Object.fromEntries([...marks].filter((mark) => mark > "\u036f").map((mark) => [mark, ""])),
}));
const searchFields = {
  donor: new SearchField(getDonor, donorVariants),
  recipient: new SearchField((row) => getCell("recipient", row), recipientVariants),
  gloss: new SearchField(getGloss, data.glossVariants),
  forms: new SearchField((row) => getForms(row).map(([form]) => form).join(";"), recipientVariants),
  otherDonors: new SearchField((row) => getCell("other_donors", row), donorVariants),
  example: new SearchField((row) => getCell("example", row), recipientVariants),
};

/**
 * Returns the `MATCH` rank of each row.
 * @param {string} query
 */
function searchRows(query) {
  const matches = new Uint8Array(getRowCount()).fill(MATCH.none);
  /**
   * @param {SearchField} field
   * @param {{whole?: number, word?: number, part?: number}} ranks
   */
  function scanField(field, { whole = MATCH.substring, word = MATCH.substring, part = MATCH.substring }) {
    const text = field.fold(query).replace(/^-(?=.)/, "");
    if (!text) return;
    // A gloss lists senses, each with an optional article or "to" and parenthesised remarks.
    const wholePattern = new RegExp(`(^|[,;])\\s*-?((to|the|an?) )?${escapeRegExp(text)}-?\\s*($|[,;(])`);
    const wordPattern = new RegExp(`(?<![\\p{L}\\p{M}])${escapeRegExp(text)}(?![\\p{L}\\p{M}])`, "u");
    field.cells.forEach((folded, row) => {
      if (!folded.includes(text)) return;
      const rank = wholePattern.test(folded) ? whole : wordPattern.test(folded) ? word : part;
      matches[row] = Math.min(rank, matches[row]);
    });
  }
  const headword = { whole: MATCH.headword, word: MATCH.word, part: MATCH.partOfHeadword };
  scanField(searchFields.donor, headword);
  scanField(searchFields.recipient, headword);
  scanField(searchFields.gloss, { whole: MATCH.glossOrForm, word: MATCH.word });
  scanField(searchFields.forms, { whole: MATCH.glossOrForm });
  scanField(searchFields.otherDonors, { whole: MATCH.word });
  scanField(searchFields.example, {});
  return matches;
}

/** Folds one field per task after page load, so that the first search is fast. */
function prepareSearch(fields = Object.values(searchFields)) {
  if (fields.length) setTimeout(() => fields[0].cells && prepareSearch(fields.slice(1)));
}
