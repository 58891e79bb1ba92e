// Review decisions: the lines of the corrections file, overridden by edits made in the page.

/** @typedef {Record<string, string>} Cells */
/**
 * A line in localStorage. `saved` is its signature at the last save, and `savedFrom` the page build
 * that saved it. `known` lists the signatures of its older versions that a corrections file may
 * still contain.
 * @typedef {{cells: Cells, known: string[], saved?: string, savedFrom?: string}} StoredLine
 */

const KEY_COLUMNS = ["donor", "recipient", "of_kind", "of_gloss"];

/**
 * `qualifier` is a pair's `of_kind` or, if `donor` is empty, a word's `of_gloss`.
 * @param {string} donor
 * @param {string} recipient
 */
function buildKey(donor, recipient, qualifier = "") {
  return `${donor}\t${recipient}${qualifier && "\t"}${qualifier}`.normalize("NFC");
}

class Decisions {
  /** @type {Map<string, Cells>} */
  #fileLines;
  /** @type {Map<string, StoredLine>} */
  #storedLines = new Map();
  /** @type {Map<string, Cells>[]} */
  #history = [];
  #file;
  #editableColumns;
  #storagePrefix;
  #buildId;
  /** @type {Cells[]} Lines with only a key and private cells, whose key is spelled unlike any other line's. */
  #unmatchedPrivateLines = [];
  /** Whether the file has notes or user-defined columns that neither the page nor the browser has. */
  lacksPrivateCells = false;
  /** The recipient words that have at least one line. */
  recipients = new Set();
  canStore = true;
  /** The number of lines that changed both in the page and in the file. */
  conflictCount = 0;
  /**
   * Saved lines that the file has since deleted or reverted. The file may also be an older copy.
   * @type {Map<string, Cells>}
   */
  replacedLines = new Map();

  /**
   * @param {CorrectionsFile} file
   * @param {string[]} codes
   */
  constructor(file, codes) {
    this.#file = file;
    this.#fileLines = new Map(file.lines.map((line) => [this.#getLineKey(line), line]));
    // `lastModified` has only one-second resolution.
    this.#buildId = `${document.lastModified}\t${hashKey(JSON.stringify(file))}`;
    this.#editableColumns = file.columns.filter((name) => !KEY_COLUMNS.includes(name));
    // Browsers may share storage among all local files. One entry per pair lets tabs edit concurrently.
    this.#storagePrefix = `curate\t${location.pathname}\t${codes.join("-")}\t`;
    for (const key of this.#fileLines.keys()) this.recipients.add(key.split("\t")[1]);
    this.load();
    this.#recoverPrivateCells();
    this.#reconcile();
  }

  /** @param {Cells} line */
  #getLineKey(line) {
    return buildKey(line.donor ?? "", line.recipient ?? "", line.donor ? line.of_kind : line.of_gloss);
  }

  /** Fills in the notes of the file that were typed in this browser, identified by their checksums. */
  #recoverPrivateCells() {
    this.lacksPrivateCells = this.#file.hasUserColumns;
    this.#file.lines.forEach((line, index) => {
      const signatures = this.#storedLines.get(this.#getLineKey(line))?.known ?? [];
      for (const [name, checksum] of Object.entries(this.#file.privateChecksums[index])) {
        const versions = signatures.map((signature) => signature.split("\t")[this.#editableColumns.indexOf(name)]);
        const cell = versions.find((version) => version && computeChecksum(version) === checksum);
        if (cell) line[name] = cell;
        else this.lacksPrivateCells = true;
      }
    });
  }

  /**
   * Merges the notes and user-defined columns of `lines`. A note that was edited in the page wins.
   * @param {Cells[]} lines
   */
  importPrivateCells(lines) {
    const isPrivate = (/** @type {string} */ name) => ["note", "judge"].includes(name) || !this.#file.columns.includes(name);
    for (const line of lines) {
      const cells = Object.entries(line).filter(([name, cell]) => cell && isPrivate(name));
      const key = this.#getLineKey(line);
      const [fileLine, stored] = [this.getFileLine(key), this.#storedLines.get(key)];
      if (!fileLine) {
        const keyCells = KEY_COLUMNS.map((name) => [name, line[name] ?? ""]);
        if (cells.length) this.#unmatchedPrivateLines.push(Object.fromEntries([...keyCells, ...cells]));
        continue;
      }
      for (const [name, cell] of cells) {
        if (stored && (stored.cells[name] ?? "") === (fileLine[name] ?? "")) stored.cells[name] = cell;
        fileLine[name] = cell;
      }
    }
    this.lacksPrivateCells = false;
  }

  load() {
    this.#tryStorage(() => {
      const entries = Object.entries(localStorage).filter(([name]) => name.startsWith(this.#storagePrefix));
      this.#storedLines.clear();
      for (const [name, text] of entries) {
        const key = name.slice(this.#storagePrefix.length);
        const stored = JSON.parse(text);
        this.recipients.add(key.split("\t")[1]);
        // Release 0.1.0 stored only the changed cells.
        this.#storedLines.set(key, stored.cells ? stored : { cells: { ...this.#fileLines.get(key), ...stored }, known: [] });
      }
    });
  }

  get keys() {
    return [...new Set([...this.#fileLines.keys(), ...this.#storedLines.keys()])];
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /**
   * @param {string} key
   * @returns {Cells}
   */
  getCells(key) {
    return this.#storedLines.get(key)?.cells ?? this.getFileLine(key) ?? {};
  }

  /** @param {string} key */
  getFileLine(key) {
    return this.#fileLines.get(key);
  }

  /** @param {string} key */
  isUnsaved(key) {
    const stored = this.#storedLines.get(key);
    if (!stored) return false;
    return this.#getSignature(stored.cells) !== (stored.saved ?? this.#getSignature(this.getFileLine(key)));
  }

  get unsavedCount() {
    return [...this.#storedLines.keys()].filter((key) => this.isUnsaved(key)).length;
  }

  /**
   * Applies `changes` as a single `undo` step.
   * @param {[string, Cells][]} changes
   */
  applyChanges(changes) {
    this.#history.push(new Map(changes.map(([key]) => [key, this.getCells(key)])));
    for (const [key, cells] of changes) this.#setCells(key, { ...this.getCells(key), ...cells });
  }

  /** Reverts the last step, and returns the key of its first line. */
  undo() {
    const previousLines = [...(this.#history.pop() ?? [])];
    for (const [key, cells] of previousLines) this.#setCells(key, cells);
    return previousLines[0]?.[0];
  }

  /** Restores `replacedLines` as unsaved changes. */
  restoreReplacedLines() {
    this.applyChanges([...this.replacedLines].map(([key, cells]) => [key, this.#getEditableCells(cells)]));
    this.replacedLines.clear();
  }

  /**
   * Merges the stored line of `sourceKey` into the line of `targetKey`.
   * @param {string} sourceKey
   * @param {string} targetKey
   */
  moveLine(sourceKey, targetKey) {
    this.#setCells(targetKey, { ...this.getCells(targetKey), ...this.getCells(sourceKey) });
    this.#storeLine(sourceKey, undefined);
  }

  /** The whole file, including user-defined columns. The BOM makes spreadsheets read it as UTF-8. */
  toTsv() {
    const lines = [...this.#unmatchedPrivateLines, ...this.keys.map((key) => this.#buildFileLine(key))];
    const columns = [...new Set([...this.#file.columns, ...lines.flatMap(Object.keys)])];
    const nonEmpty = lines.filter((line) => columns.some((name) => line[name] && !KEY_COLUMNS.includes(name)));
    const rows = [columns, ...nonEmpty.map((line) => columns.map((name) => line[name] ?? ""))];
    return "\ufeff" + rows.map((cells) => cells.join("\t") + "\n").join("");
  }

  markSaved() {
    for (const [key, { cells, known }] of this.#storedLines) {
      const saved = this.#getSignature(cells);
      this.#storeLine(key, { cells, saved, savedFrom: this.#buildId, known: [...new Set([...known, saved])] });
    }
  }

  /** Merges each stored line with the file's version, keeping the newer and counting conflicts. */
  #reconcile() {
    for (const [key, stored] of this.#file.isGiven ? this.#storedLines : []) {
      if (stored.savedFrom === this.#buildId) continue; // the page was only reloaded
      const fileSignature = this.#getSignature(this.getFileLine(key));
      const storedSignature = this.#getSignature(stored.cells);
      const synced = { cells: stored.cells, known: [fileSignature], saved: fileSignature };
      if (storedSignature === fileSignature) this.#storeLine(key, synced);
      else if (storedSignature === stored.saved) {
        if (stored.known.includes(fileSignature)) this.replacedLines.set(key, stored.cells);
        this.#storeLine(key, undefined);
      } else if (stored.known.includes(fileSignature)) this.#storeLine(key, { ...stored, saved: fileSignature });
      else {
        this.conflictCount += 1;
        this.#storeLine(key, synced);
      }
    }
  }

  /**
   * @param {string} key
   * @returns {Cells}
   */
  #buildFileLine(key) {
    const [donor, recipient, qualifier] = key.split("\t");
    return { ...this.getFileLine(key), ...this.#getEditableCells(this.getCells(key)), donor, recipient, [donor ? "of_kind" : "of_gloss"]: qualifier };
  }

  /** @param {Cells} cells */
  #getEditableCells(cells) {
    return Object.fromEntries(this.#editableColumns.map((name) => [name, cells[name] ?? ""]));
  }

  /** @param {Cells} cells */
  #getSignature(cells = {}) {
    return this.#editableColumns.map((name) => cells[name] ?? "").join("\t").trimEnd();
  }

  /**
   * @param {string} key
   * @param {Cells} cells
   */
  #setCells(key, cells) {
    const previous = this.#storedLines.get(key) ?? { known: [this.#getSignature(this.getFileLine(key))] };
    const nonEmpty = Object.entries(this.#getEditableCells(cells)).filter(([, cell]) => cell);
    this.#storeLine(key, { ...previous, cells: Object.fromEntries(nonEmpty) });
  }

  /**
   * @param {string} key
   * @param {StoredLine | undefined} stored
   */
  #storeLine(key, stored) {
    this.recipients.add(key.split("\t")[1]);
    if (stored) this.#storedLines.set(key, stored);
    else this.#storedLines.delete(key);
    this.#tryStorage(() => {
      if (stored) localStorage.setItem(this.#storagePrefix + key, JSON.stringify(stored));
      else localStorage.removeItem(this.#storagePrefix + key);
    });
  }

  /** @param {() => void} action */
  #tryStorage(action) {
    try {
      action();
    } catch {
      this.canStore = false;
    }
  }
}
