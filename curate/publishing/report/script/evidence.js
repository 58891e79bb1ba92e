// The evidence for the open entry.

/** @typedef {[origin: string, probability: number, etymon: string, ipa: string, gloss: string]} Competitor */
/** @type {{columns: Record<string, Record<number, string>>, competitors: Record<number, Competitor[]>} | undefined} */
let evidence;

/** Parsed on first use, so that it does not delay opening the page. */
const loadEvidence = () => (evidence ??= /** @type {NonNullable<typeof evidence>} */ (JSON.parse(getElement("evidence-data").textContent ?? "")));

/** @type {Cells} */
const ORIGIN_SOURCES = { label: "a person's label", dictionary: "the dictionary's etymology", model: "predicted by the model" };

/** @param {number} row */
function drawEvidence(row) {
  const getValue = (/** @type {string} */ name) => loadEvidence().columns[name]?.[row] ?? "";
  const count = Number(getValue("count"));
  const hasOriginalDonor = !isOriginReport && getDonor(row) === getOriginalValue("donor", row);
  const isLoan = !isOriginReport || isLanguage(getCell("kind", row));
  const facts = {
    Entry: [getValue("part_of_speech"), getValue("ipa"), getValue("form_of") && `a form of ${getValue("form_of")}`].filter(Boolean).join(" · "),
    "Etymon's gloss": hasOriginalDonor ? getValue("donor_gloss") : "",
    Romanisation: isLoan && getCell("donor", row) ? getValue("donor_romanisation") : "",
    Route: isLoan && getValue("route").includes(" ") ? getValue("route").split(" ").map(getOriginName).join(" → ") : "",
    "Derived from": getValue("base"),
    Source: ORIGIN_SOURCES[getValue("origin_source")] ?? getValue("source"),
    "In text": getValue("count") && (count ? `${formatNumber(count)}×` : "not found"),
    "Not judged": getValue("reason"),
  };
  const items = Object.entries(facts)
    .filter(([, text]) => text)
    .flatMap(([name, text]) => [createElement("dt", {}, name), createElement("dd", {}, createElement("bdi", {}, text))]);
  const competitors = [...(loadEvidence().competitors[row] ?? [])];
  if (isOriginReport && getCell("kind", row)) {
    const origin = getCell("kind", row);
    const score = data.scores[row] ?? 1;
    const competingDerivation = competitors.filter(([name]) => [NATIVE, "derived"].includes(name)).reduce((sum, [, share]) => sum + share, 0);
    const etymon = getValue("donor") && `${getValue("donor")}${getCell("donor", row) ? "" : "?"}`;
    if (origin === NATIVE) competitors.unshift([getValue("base") ? "derived" : NATIVE, Math.max(0, 1 - score - competingDerivation), getValue("base"), "", ""]);
    else competitors.unshift([origin, Number(getValue("donor_lang_probability") || score), etymon, getValue("donor_ipa"), getValue("donor_gloss")]);
  }
  return [
    createElement("table", { id: "competitors" }, ...competitors.map((competitor, index) => drawCompetitor(competitor, index, row))),
    createElement("dl", { id: "evidence" }, ...items),
  ];
}

/**
 * In the report on an origin table, the name is a button that chooses this origin.
 * @param {Competitor} competitor
 * @param {number} index
 * @param {number} row
 */
function drawCompetitor([name, probability, etymon, ipa, gloss], index, row) {
  const origin = { derived: NATIVE, unlisted: UNIDENTIFIED_DONOR }[name] ?? name;
  const button = createElement(
    "button",
    { name: "origin", value: origin, ariaPressed: String(origin === getLine(row).origin) },
    createElement("small", {}, `${index + 1} `),
    getOriginName(name),
  );
  if (isLanguage(origin) && index > 0) button.dataset.etymon = etymon;
  return createElement(
    "tr",
    {},
    createElement("td", {}, isOriginReport ? button : getOriginName(name)),
    createElement("td", { className: "number" }, probability.toFixed(2)),
    createElement(
      "td",
      {},
      createElement("bdi", { className: "etymon" }, etymon),
      createElement("bdi", { className: "ipa muted" }, ipa && ` /${ipa.replaceAll(" ", "").replaceAll("#", " ")}/ `),
      createElement("bdi", {}, gloss && ` ‘${gloss}’`),
    ),
  );
}
