"""The IPA chart: all supported letters and diacritics."""

# Places of articulation, front to back. Places that languages often conflate have close values.
ARTICULATION_POSITIONS = {
    "bilabial": 0.0,
    "labiodental": 0.05,
    "dental": 0.25,
    "alveolar": 0.3,
    "postalveolar": 0.39,
    "retroflex": 0.4,
    "alveolopalatal": 0.42,
    "palatal": 0.52,
    "velar": 0.7,
    "uvular": 0.76,
    "pharyngeal": 0.9,
    "glottal": 0.96,
}

# One cell per place of articulation: the voiceless letter, then the voiced one.
CONSONANTS = {
    "stop":              "pb -- -- td -- ʈɖ ȶȡ cɟ kɡ qɢ ʡ- ʔ-",
    "implosive":         "-ɓ -- -- -ɗ -- -ᶑ -- -ʄ -ɠ -ʛ -- --",
    "click":             "ʘ- -- ǀ- ǃ- ǁ- -- -- ǂ- -- -- -- --",
    "sibilant":          "-- -- -- sz ʃʒ ʂʐ ɕʑ ɧ- -- -- -- --",
    "fricative":         "ɸβ fv θð -- -- -- -- çʝ xɣ χʁ ħʕ hɦ",
    "lateral fricative": "-- -- -- ɬɮ -- -- -- -- -- -- -- --",
    "nasal":             "-m -ɱ -- -n -- -ɳ -ȵ -ɲ -ŋ -ɴ -- --",
    "lateral":           "-- -- -ɫ -l -- -ɭ -- -ʎ -ʟ -- -- --",
    "trill":             "-ʙ -- -- -r -- -- -- -- -- -ʀ ʜʢ --",
    "tap":               "-- -ⱱ -ɺ -ɾ -- -ɽ -- -- -- -- -- --",
    "approximant":       "-- -ʋ -- -ɹ -- -ɻ -- -- -- -- -- --",
    "glide":             "ʍw -- -- -- -- -- -ɥ -j -ɰ -- -- --",
}  # fmt: skip

RHOTICS = "rɾɽɺɹɻʀʁ"
GLIDE_VOWELS = {"j": "i", "w": "u", "ʍ": "u", "ɥ": "y", "ɰ": "ɯ"}

# By height; front, central and back; unrounded, then rounded.
VOWELS = {
    1.0:  "iy ɨʉ ɯu",
    0.85: "ɪʏ ᵻᵿ -ʊ",
    0.65: "eø ɘɵ ɤo",
    0.5:  "-- ə- --",
    0.35: "ɛœ ɜɞ ʌɔ",
    0.15: "æ- ɐ- --",
    0.0:  "-ɶ a- ɑɒ",
}  # fmt: skip

LAX_VOWELS = "ɪʏᵻᵿʊəɛœɜɞʌæɐ"
PRENASALS = "ⁿᵐᵑᶬᶮᶯᶰ"
# Chao tone letters, superscript digits, upstep and downstep.
TONE_LETTERS = "˥˦˧˨˩⁰¹²³⁴⁵⁶⁷⁸⁹ꜛꜜ"
# Grave, acute, circumflex, macron, double acute, caron, double grave, and the contours.
TONE_ACCENTS = "\u0300\u0301\u0302\u0304\u030b\u030c\u030f\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9"
# Spacing modifiers that attach to the preceding letter, as all combining marks do.
MODIFIERS = "ːˑʰʱʲʷᶣˠˤˀʼˡ˞ᵊʳʴʵˢˣᶿᵝᶴᶾᵛᶠᶻ˔˕˖˗˭" + TONE_LETTERS

# Common substitute characters, mapped to standard IPA.
CONFUSABLES = {
    "g": "ɡ",
    ":": "ː",
    "ˁ": "ˤ",
    "ε": "ɛ",
    "ǝ": "ə",
    "ӕ": "æ",
    "γ": "ɣ",
    "\u035c": "\u0361",
    "ʧ": "t͡ʃ",
    "ʤ": "d͡ʒ",
    "ʦ": "t͡s",
    "ʣ": "d͡z",
    "ʨ": "t͡ɕ",
    "ʥ": "d͡ʑ",
    "’": "ʼ",
    "ɿ": "ɨ",
    "ʅ": "ɨ˞",
    "ɚ": "ə˞",
    "ɝ": "ɜ˞",
}
