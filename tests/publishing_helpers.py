"""Table builders shared by the export, correction and report tests."""

from helpers import EN_JA, read_tsv_rows, write_file

# Strings that some reader parses as a missing value, a formula, markup or a separator.
SPECIAL_STRINGS = [
    "null",
    "nan",
    "=1+1",
    "<script>",
    "</script><b>",
    '"bus',
    "#N/A",
    "e-mail k_h",
    "|||",
    "a,b;c",
    "_x0041_",
    "007",
]


def write_special_string_pairs(curate):
    """Write aligned.tsv, with `SPECIAL_STRINGS` (IPA given) and `EN_JA` as its donors."""
    header = "donor,recipient,donor_lang,recipient_lang,score,gloss,donor_ipa,kind,ID,my note"
    lines = [header.replace(",", "\t")]
    lines += [
        f"{word}\tバス\ten\tja\t1\t{word}\tb ʌ s\tname\t{word}\t{word}" for word in SPECIAL_STRINGS
    ]
    lines += [f"{donor}\t{loan}\ten\tja\t1\t\t\t\t\tbell\a" for donor, loan in EN_JA]
    write_file("list.tsv", "\n".join(lines))
    licence_options = ("--licence", "CC BY 4.0", "--credit", "A. <Author>")
    curate("gather", "list.tsv", "--pair", "en-ja", *licence_options, "-o", "pairs.tsv")
    curate("split", "pairs.tsv", "-o", "split.tsv")
    curate("align", "split.tsv", "-o", "aligned.tsv")
    return "aligned.tsv"


def write_scored_pairs(path="pairs.tsv", extra_pairs=()):
    """Write `EN_JA` and `extra_pairs` with ascending scores."""
    lines = ["donor\trecipient\tdonor_lang\trecipient_lang\tkind\tscore\tgloss"]
    for number, (donor, loan) in enumerate([*EN_JA, *extra_pairs]):
        lines.append(f"{donor}\t{loan}\ten\tja\tloan\t{0.5 + number / 100:.2f}\t")
    return write_file(path, "\n".join(lines) + "\n")


def write_tsv(path, text, **constant_columns):
    """Write a TSV from `|`-separated `text`. Each keyword adds a constant column."""
    header, *lines = (line.split("|") for line in text.strip().splitlines())
    cells = [[*header, *constant_columns]]
    cells += [
        [*line, *[""] * (len(header) - len(line)), *constant_columns.values()] for line in lines
    ]
    return write_file(path, "".join("\t".join(map(str.strip, line)) + "\n" for line in cells))


def read_row_by_recipient(path, recipient):
    (row,) = (row for row in read_tsv_rows(path) if row["recipient"] == recipient)
    return row


def write_mined_entries():
    """Write mined.tsv and its side files as `mine-bitext` does. IPA is given, for speed."""
    languages = {"donor_lang": "ar", "recipient_lang": "sw"}
    columns = "donor|recipient|gloss|kind|score|other_donors|count|example|example_place|donor_ipa"
    write_tsv(
        "mined.forms.tsv",
        """recipient|form|count|example|example_place
        -saidia|alisaidia|5|Mama alisaidia watoto.|news.sw:1
        -saidia|kusaidia|3|SECRET kusaidia.|flores.sw:2
        -saidia|Saidi|2|Saidi amefika.|news.sw:3
        kitabu|kitabu|4|SECRET kitabu.|flores.sw:4
        kitabu|vitabu|1|Nina vitabu.|news.sw:5
        -ghadhabika|alighadhabika|1|Baba alighadhabika.|news.sw:6
        sababu|sababu|9|Kwa sababu gani?|news.sw:7""",
    )
    write_tsv(
        "mined.rejected.tsv",
        f"""reason|place|{columns}
        low score: under 0.5|x:1|دُنْيَا|dunia|world|loan|0.4||2|SECRET dunia.|flores.sw:8|dunjaː
        low score: under 0.5|x:2|مَاء|maji|water|loan|0.2||7|Maji safi.|news.sw:9|maːʔ""",
        **languages,
    )
    return write_tsv(
        "mined.tsv",
        f"""{columns}
        سَاعَدَ|-saidia|help|loan|0.6|سَعِدَ; سَعِيد|10|Mama alisaidia watoto.|news.sw:1|saːʕada
        كِتَاب|kitabu|book|loan|0.7||5|SECRET kitabu.|flores.sw:4|kitaːb
        غَضَب|-ghadhabika|be angry|loan|0.8||1|Baba alighadhabika.|news.sw:6|ɣadˤab
        سَبَب|sababu|reason|loan|0.9||9|Kwa sababu gani?|news.sw:7|sabab
        قَلَم|kalamu|a pen, pencil|loan|0.99||3|||qalam
        حُبّ|mahaba|dependence|loan|0.65||3|||ħubb""",
        **languages,
    )
