// Whether two spellings are the same word, as review/identity.py defines it, with its tables.

/** @typedef {{variants: Cells, marks: string}} IdentityTables */

class WordIdentity {
  #tables;
  /** @type {Map<string, string>} */
  #foldedCharacters = new Map();

  /** @param {IdentityTables} tables */
  constructor(tables) {
    this.#tables = tables;
  }

  /**
   * The folded letters of `word`, and each diacritic with the number of letters that precede it.
   * @param {string} word
   */
  parseSpelling(word) {
    let letters = "";
    const marks = [];
    for (const original of word.replace(/^-+|-+$/g, "").normalize("NFKC")) {
      for (const character of this.#foldCharacter(original)) {
        if (this.#tables.marks.includes(character)) marks.push(`${letters.length}${character}`);
        else letters += character;
      }
    }
    return { letters, marks };
  }

  /**
   * Returns a predicate for the spellings of `word`.
   * @param {string} word
   * @returns {(other: string) => boolean}
   */
  createMatcher(word) {
    const { letters, marks } = this.parseSpelling(word);
    return (otherWord) => {
      const other = this.parseSpelling(otherWord);
      if (other.letters !== letters) return false;
      return marks.every((mark) => other.marks.includes(mark)) || other.marks.every((mark) => marks.includes(mark));
    };
  }

  /** @param {string} character */
  #foldCharacter(character) {
    let folded = this.#foldedCharacters.get(character);
    if (folded === undefined) {
      const { variants } = this.#tables;
      const lowercase = (variants[character] ?? character).toLowerCase();
      folded = (variants[lowercase] ?? lowercase).normalize("NFD");
      this.#foldedCharacters.set(character, folded);
    }
    return folded;
  }
}
