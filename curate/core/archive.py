"""File format of models and indexes: arrays and a JSON header in an `.npz`, with no pickles."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.core.atomic import stage_output
from curate.core.text_io import ensure_seekable
from curate.errors import DataError

FORMAT_VERSION = 1
_HEADER_NAME = "curate.json"


class Archive(NamedTuple):
    kind: str
    header: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]

    @property
    def digest(self) -> str:
        """The first 8 hex digits of the SHA-256 of the header and arrays."""
        digest = hashlib.sha256(json.dumps(self.header).encode())
        for array in self.arrays.values():
            digest.update(array.tobytes())
        return digest.hexdigest()[:8]

    def save(self, path: Path) -> None:
        header = {"format_version": FORMAT_VERSION, "kind": self.kind, **self.header}
        header["arrays"] = list(self.arrays)
        with stage_output(path) as staged_path, zipfile.ZipFile(staged_path, "w") as archive:
            # A default ZipInfo has a fixed timestamp, so equal models are byte-identical.
            archive.writestr(zipfile.ZipInfo(_HEADER_NAME), json.dumps(header, ensure_ascii=False))
            for name, array in self.arrays.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)


def load_archive(path: Path) -> Archive:
    try:
        if path.is_char_device():
            raise DataError(f"{path}: expected a curate model file; got a character device")
        with zipfile.ZipFile(ensure_seekable(path)) as archive:
            header = json.loads(archive.read(_HEADER_NAME))
            version, kind = header.pop("format_version"), header.pop("kind")
            if version > FORMAT_VERSION:
                raise DataError(
                    f"{path}: format version {version} needs a newer curate; "
                    f"this release reads up to version {FORMAT_VERSION}"
                )
            members = [
                name.removesuffix(".npy") for name in archive.namelist() if name != _HEADER_NAME
            ]
            arrays = {
                name: np.load(archive.open(f"{name}.npy"), allow_pickle=False)
                for name in header.pop("arrays", members)
            }
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except (DataError, MemoryError):
        raise
    except Exception as error:  # zipfile, json and numpy raise many types on corrupt input
        raise DataError(f"{path}: not a curate model, or the file is damaged") from error
    return Archive(kind, header, arrays)
