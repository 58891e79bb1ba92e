// A random sample to review, from which the data card estimates precision.

/**
 * The sampling order depends only on `key`, so resampling cannot select a more favourable sample.
 * This is FNV-1a, followed by MurmurHash3's finaliser.
 * @param {string} key
 */
function hashKey(key) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/**
 * Samples the original pairs, including those since rejected or relabelled.
 * Replaces any previous sample of `kind`.
 * @param {string} kind
 * @param {number} size
 * @param {string} judge
 */
function selectSample(kind, size, judge) {
  const isEligible = (/** @type {number} */ row) =>
    isOriginReport
      ? isPredictedLoan(row) || getSamples(getLine(row)).length > 0
      : !getCell("origin", row) && (kind === "all" || getOriginalValue("kind", row) === kind);
  const rowByKey = new Map(data.reviewOrder.filter(isEligible).map((row) => [getRowKey(row), row]));
  const hashedKeys = [...rowByKey.keys()].map((key) => ({ key, hash: hashKey(key) })).sort((a, b) => a.hash - b.hash);
  /** @type {Map<string, Cells>} */
  const changes = new Map();
  const getOtherSamples = (/** @type {string} */ key) => getSamples(decisions.getCells(key)).filter((other) => other !== kind);
  for (const key of decisions.keys) {
    const line = decisions.getCells(key);
    if (isSampleStale(line) || getSamples(line).includes(kind)) {
      const sample = getOtherSamples(key).join(" ");
      changes.set(key, { sample, sample_list: sample && (line.sample_list ?? "") });
    }
  }
  for (const { key } of hashedKeys.slice(0, size)) {
    const line = decisions.getCells(key);
    const samples = kind === "all" ? [kind, ...getOtherSamples(key)] : [...getOtherSamples(key), kind];
    // A word's line records the prediction, which its label replaces in the next run's table.
    /** @type {Cells} */
    const prediction = isOriginReport && !getSamples(line).length ? { donor_lang: getCell("kind", rowByKey.get(key) ?? 0) } : {};
    changes.set(key, { ...prediction, sample: samples.join(" "), sample_list: data.listId, judge: (isDecided(line) && line.judge) || judge });
  }
  decisions.applyChanges([...changes]);
}

/** @param {number} row */
const isPredictedLoan = (row) => !["", NATIVE].includes(getCell("kind", row)) && ["", "model"].includes(getCell("origin_source", row));

/**
 * The samples that contain `line`: it may be in both `all` and the sample of its kind.
 * @param {Cells} line
 */
const getSamples = (line) => (line.sample && !isSampleStale(line) ? line.sample.split(" ") : []);

/**
 * Whether `line` was sampled from another list, such as one mined with other options.
 * @param {Cells} line
 */
const isSampleStale = (line) => Boolean(line.sample && line.sample_list) && line.sample_list !== data.listId;

/** The review progress of each sample, counted in the same way as in review/sample.py. */
function formatSampleProgress() {
  const lines = decisions.keys.map((key) => decisions.getCells(key));
  const kinds = [...new Set(lines.flatMap(getSamples))].sort();
  const progress = kinds.map((kind) => {
    const sampled = lines.filter((line) => getSamples(line).includes(kind));
    const isOfAnotherKind = (/** @type {Cells} */ line) => ![line.kind || kind, "all"].includes(kind);
    const judged = sampled.filter((line) => isDecided(line) || isOfAnotherKind(line));
    const confirmed = judged.filter((line) => !["reject", "remove"].includes(line.decision) && line.origin !== NATIVE && !isOfAnotherKind(line));
    const name = kinds.length > 1 ? `sample (${kind})` : "sample";
    return `${name}: ${formatNumber(judged.length)} of ${formatNumber(sampled.length)} judged, ${formatNumber(confirmed.length)} right`;
  });
  return progress.join(" · ");
}
