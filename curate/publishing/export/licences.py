"""Resolving the licence of a data set from the licences of its sources."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages.pronunciation_sources import NO_TERMS

UNKNOWN = "unknown"
_UNRESTRICTED_LICENCES = (NO_TERMS, "CC0-1.0", "public-domain")
_NOTICE_LICENCES = ("MIT", "BSD-2-Clause", "BSD-3-Clause", "Apache-2.0")


def _list_creative_commons_versions(terms: str) -> list[str]:
    return [f"CC-{terms}-{version}" for version in ("2.0", "2.0-FR", "2.5", "3.0", "4.0")]


# Ordered approximately from least to most restrictive.
_KNOWN_LICENCES = [
    *_UNRESTRICTED_LICENCES,
    *_NOTICE_LICENCES,
    *_list_creative_commons_versions("BY"),
    *("MPL-2.0", "ODbL-1.0"),
    *(
        name
        for terms in ("BY-SA", "BY-NC", "BY-NC-SA")
        for name in _list_creative_commons_versions(terms)
    ),
    *("GPL-2.0-or-later", "GPL-2.0-only", "GPL-3.0-or-later", "GPL-3.0-only"),
    *(name for terms in ("BY-ND", "BY-NC-ND") for name in _list_creative_commons_versions(terms)),
]
_ALIASES = {"cc0": "CC0-1.0", "gpl-2.0": "GPL-2.0-only", "gpl-3.0": "GPL-3.0-only"}
_LICENCE_BY_SPELLING = {name.lower(): name for name in _KNOWN_LICENCES} | _ALIASES


class LicenceTerms(NamedTuple):
    """The resolved licence, or `UNKNOWN`, with warnings about conflicting or missing licences."""

    licence: str
    warnings: list[str]

    @property
    def url(self) -> str:
        is_spdx = self.licence in _KNOWN_LICENCES and self.licence not in (
            NO_TERMS,
            "public-domain",
        )
        return f"https://spdx.org/licenses/{self.licence}.html" if is_spdx else ""


def normalize_licence_name(licence: str) -> str:
    """Return the SPDX identifier for e.g. `CC BY-SA 4.0`. Unknown names are returned unchanged."""
    spelling = re.sub(r"[\s_-]+", "-", licence.strip().lower()).replace("+", "-or-later")
    return _LICENCE_BY_SPELLING.get(spelling, licence.strip() or UNKNOWN)


def resolve_licence(sources: Sequence[SourceMetadata], requested: str = "") -> LicenceTerms:
    """Return `requested` if `sources` permit it, else the least restrictive compatible licence."""
    source_licences = [(source.name, normalize_licence_name(source.licence)) for source in sources]
    known = [(name, licence) for name, licence in source_licences if licence in _KNOWN_LICENCES]
    unrecognized = [
        (name, licence) for name, licence in source_licences if licence not in _KNOWN_LICENCES
    ]
    requested = normalize_licence_name(requested) if requested else ""
    incompatible_sources = [
        f"{name} ({licence})"
        for name, licence in known
        if requested and not _is_compatible(licence, requested)
    ]
    warnings = _format_unknown_licence_warnings(
        unrecognized, "" if incompatible_sources else requested
    ) + _format_conflict_warnings(known)
    required = _find_minimal_licence([licence for _, licence in known])
    if requested:
        if not incompatible_sources:
            return LicenceTerms(requested, warnings)
        warnings.append(
            f"{requested} was asked for, but the terms of {', '.join(incompatible_sources)} forbid "
            "it."
        )
    if required and not unrecognized and known:
        return LicenceTerms(required, warnings)
    if required and known:
        warnings.append(f"The other sources call for {required}.")
    elif not required:
        warnings.append(
            "No one licence meets all these terms, so do not publish the data as it is."
        )
    return LicenceTerms(UNKNOWN, warnings)


def select_attribution_sources(sources: Sequence[SourceMetadata]) -> list[SourceMetadata]:
    """Return the sources that require attribution regardless of the data set's licence."""
    return [
        source for source in sources if normalize_licence_name(source.licence).startswith("CC-BY")
    ]


def _parse_gpl_version(licence: str) -> str:
    return licence.removeprefix("GPL-").partition("-")[0]


def _format_unknown_licence_warnings(
    sources: Sequence[tuple[str, str]], declared_licence: str
) -> list[str]:
    """`declared_licence` is the publisher's licence if the known sources permit it, else empty."""
    warnings = [
        f"curate does not know the terms of {name} ({licence}); check them."
        for name, licence in sources
        if licence != UNKNOWN
    ]
    if unrecorded := [name for name, licence in sources if licence == UNKNOWN]:
        advice = (
            f"{declared_licence} is stated on the publisher's word."
            if declared_licence
            else "Give it with --licence when a file is first read, or check it and give the data "
            "set's own to export."
        )
        warnings.append(f"The licence of {', '.join(unrecorded)} is not recorded. {advice}")
    return warnings


def _format_conflict_warnings(known: Sequence[tuple[str, str]]) -> list[str]:
    warnings = [
        f"The terms of {name} ({licence}) forbid sharing adaptations."
        for name, licence in known
        if "ND" in licence
    ]
    names = {licence: name for name, licence in reversed(known) if "ND" not in licence}
    for first, second in combinations(sorted(names), 2):
        if not (_is_compatible(first, second) or _is_compatible(second, first)):
            common_licence = _find_minimal_licence([first, second])
            warnings.append(
                f"The terms of {names[first]} ({first}) and {names[second]} ({second}) conflict"
                + (f", except under {common_licence}." if common_licence else ".")
            )
    return warnings


def _find_minimal_licence(licences: Sequence[str]) -> str:
    candidates = _KNOWN_LICENCES[max(map(_KNOWN_LICENCES.index, licences), default=0) :]
    allowed = (
        candidate
        for candidate in candidates
        if all(_is_compatible(source_licence, candidate) for source_licence in licences)
    )
    return next(allowed, "")


def _is_compatible(source_licence: str, target_licence: str) -> bool:
    """Return whether a work under `source_licence` may be adapted under `target_licence`."""
    if "-ND" in source_licence:
        return False
    if source_licence == target_licence or source_licence in _UNRESTRICTED_LICENCES:
        return True
    if "-SA" in source_licence:
        versions = _list_creative_commons_versions(
            source_licence.removeprefix("CC-").partition("-SA")[0] + "-SA"
        )
        # Creative Commons has declared BY-SA 4.0 compatible, one way, with GPL 3 and no later.
        to_gpl = (source_licence, target_licence) == ("CC-BY-SA-4.0", "GPL-3.0-only")
        return to_gpl or target_licence in versions[versions.index(source_licence) :]
    if "-NC" in source_licence:
        return "-NC" in target_licence
    if source_licence.startswith("GPL"):
        is_later = target_licence.startswith("GPL") and _parse_gpl_version(
            target_licence
        ) >= _parse_gpl_version(source_licence)
        return source_licence.endswith("later") and is_later
    if source_licence == "Apache-2.0" and target_licence.startswith("GPL-2"):
        return False
    if source_licence.startswith("CC-BY"):
        # A software licence notice does not satisfy Creative Commons attribution.
        return target_licence not in (*_UNRESTRICTED_LICENCES, *_NOTICE_LICENCES)
    return source_licence in _NOTICE_LICENCES and target_licence not in _UNRESTRICTED_LICENCES
