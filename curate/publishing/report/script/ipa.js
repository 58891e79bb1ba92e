// IPA validation. It follows `segment` in phonology/segments.py, and uses that module's patterns.

/** @typedef {{patterns: Cells, confusables: Cells, vowels: string, nasals: string}} IpaGrammar */

/** @param {string} name */
const compileIpaPattern = (name) => new RegExp(data.ipaGrammar.patterns[name], "gu");
/** @param {string} text */
const decomposeIpa = (text) => text.normalize("NFD").replaceAll("c\u0327", "ç");
/** @param {string} segment */
const isStressMark = (segment) => "ˈˌ".includes(segment);

/** @param {string} segment */
function isSyllabic(segment) {
  const letter = segment.replace(/^ˀ?[ⁿᵐᵑᶬᶮᶯᶰ]?/, "").charAt(0);
  return segment.includes("\u0329") || (data.ipaGrammar.vowels.includes(letter) && !segment.includes("\u032f"));
}

/**
 * Splits `text`, which has no written tones, into segments. Throws a RangeError if it is not IPA.
 * @param {string} text
 */
function splitIpaTokens(text) {
  return text.split(/\s+/).flatMap((token) => {
    const standard = [...decomposeIpa(token)].map((symbol) => data.ipaGrammar.confusables[symbol] ?? symbol).join("");
    const bare = standard.replace(compileIpaPattern("notation"), "");
    const [invalidSymbol] = bare.replace(compileIpaPattern("segment"), "");
    if (invalidSymbol) throw new RangeError(`“${invalidSymbol}” is not IPA in “${token}”.`);
    return bare.match(compileIpaPattern("segment")) ?? [];
  });
}

/**
 * Splits `text` into segments. Throws a RangeError if it is not IPA.
 * @param {string} text
 */
function segmentIpa(text) {
  if (!compileIpaPattern("writtenTone").test(text)) return splitIpaTokens(text);
  // Even indices hold the syllables, and odd indices their tones.
  const parts = decomposeIpa(text)
    .replace(compileIpaPattern("accentBeforeVowel"), "$2$1")
    .replace(compileIpaPattern("markAfterTone"), "$2$1")
    .split(compileIpaPattern("writtenTone"));
  return parts.flatMap((part, index) => {
    if (index % 2) return [];
    const [segments, tone] = [splitIpaTokens(part), parts[index + 1]];
    const isNasal = (/** @type {string} */ segment) => [...`${data.ipaGrammar.nasals}\u0303`].some((symbol) => segment.includes(symbol));
    const canBearTone = (/** @type {string} */ segment) =>
      segment !== "#" && !isStressMark(segment) && (!/^\d/.test(tone) || isSyllabic(segment) || isNasal(segment));
    if (tone && !segments.some(canBearTone)) throw new RangeError(`“${tone[0]}” is not IPA here: no syllable precedes it.`);
    return segments;
  });
}

/**
 * An error message if the next run would refuse `text` as IPA, otherwise "".
 * @param {string} text
 */
function getIpaError(text) {
  try {
    const segments = segmentIpa(text);
    const stressIndex = segments.findLastIndex(isStressMark);
    const hasBearer = stressIndex < 0 || segments.slice(stressIndex + 1).some(isSyllabic);
    return hasBearer ? "" : `“${segments[stressIndex]}” is not IPA here: no vowel follows it.`;
  } catch (error) {
    if (error instanceof RangeError) return error.message;
    throw error;
  }
}
