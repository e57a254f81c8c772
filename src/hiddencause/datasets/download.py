"""Other people's data files: fetched once, and checked each time they are used."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pooch
from platformdirs import user_cache_path

from hiddencause.errors import InputError

FOLDER_VARIABLE = "HIDDENCAUSE_DATA"
#: Seconds of silence after which the server counts as unreachable.
_TIMEOUT = 5


class MissingData(InputError):
    """A published data set is neither on this machine nor within reach."""


@dataclass(frozen=True)
class Source:
    title: str
    #: Ends in a slash; a file's address is this plus its name.
    address: str
    #: SHA-256 by file name.
    checksums: Mapping[str, str]

    def fetch(self, name: str) -> Path:
        """The checked file, from the folder that HIDDENCAUSE_DATA names or else the download."""
        folder = os.environ.get(FOLDER_VARIABLE)
        return self._find(Path(folder).expanduser() / name) if folder else self._download(name)

    def _find(self, path: Path) -> Path:
        if not path.is_file():
            raise self._missing(f"{path} does not exist")
        if pooch.file_hash(str(path)) != self.checksums[path.name]:
            raise self._missing(f"{path} is not the published file (its SHA-256 differs)")
        return path

    def _download(self, name: str) -> Path:
        try:
            path = pooch.retrieve(
                self.address + name,
                known_hash=self.checksums[name],
                fname=name,
                path=user_cache_path("hiddencause") / "data",
                downloader=pooch.HTTPDownloader(timeout=_TIMEOUT),
            )
        except OSError as error:
            raise self._missing(f"downloading {name} failed ({type(error).__name__})") from error
        except ValueError as error:
            raise self._missing(f"the server sent a different {name} (by its SHA-256)") from error
        return Path(path)

    def _missing(self, cause: str) -> MissingData:
        return MissingData(
            f"The {self.title} data are not available: {cause}. Save {', '.join(self.checksums)} "
            f"from {self.address} in one folder, and set {FOLDER_VARIABLE} to that folder."
        )
