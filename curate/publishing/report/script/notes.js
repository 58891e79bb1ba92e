// The notes and user-defined columns of the corrections file, which the page does not embed.

/**
 * The high half of Adler-32, as in report/corrections_data.py.
 * @param {string} text
 */
function computeChecksum(text) {
  let [low, high] = [1, 0];
  for (const byte of new TextEncoder().encode(text)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high;
}

/**
 * Parses a TSV or CSV file in UTF-8 or UTF-16. Throws if it is neither, or lacks `recipient`.
 * @param {ArrayBuffer} buffer
 * @returns {Cells[]}
 */
function parseCorrectionsFile(buffer) {
  const encoding = new Uint8Array(buffer)[0] === 0xff ? "utf-16le" : "utf-8";
  const text = new TextDecoder(encoding, { fatal: true }).decode(buffer).replace(/\r\n?/g, "\n");
  const delimiter = [..."\t;,"].find((character) => text.split("\n", 1)[0].includes(character)) ?? "\t";
  const cellPattern = new RegExp(`(?:"((?:[^"]|"")*)"|([^${delimiter}\\n]*))(${delimiter}|\\n)`, "gy");
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, plain, terminator] of `${text}\n`.matchAll(cellPattern)) {
    rows[rows.length - 1].push((plain ?? quoted.replaceAll('""', '"')).replace(/\s+/g, " ").trim());
    if (terminator === "\n") rows.push([]);
  }
  const names = rows[0].map((title) => data.corrections.columns.find((name) => name === title.toLowerCase().replaceAll(" ", "_")) ?? title);
  if (!names.includes("recipient")) throw new Error("the column recipient is missing");
  return rows.slice(1).map((cells) => Object.fromEntries(cells.map((cell, index) => [names[index] || `column_${index + 1}`, cell])));
}
