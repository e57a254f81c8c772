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
    #: Where the files lie inside the folder that HIDDENCAUSE_DATA names.
    subfolder: str = ""

    def fetch(self, name: str) -> Path:
        """The checked file, from the folder that HIDDENCAUSE_DATA names or else the download."""
        folder = os.environ.get(FOLDER_VARIABLE)
        if not folder:
            return self._download(name)
        return self._find(Path(folder, self.subfolder, name).expanduser())

    def fetch_all(self) -> list[Path]:
        return [self.fetch(name) for name in self.checksums]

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
        place = f"a folder's subfolder {self.subfolder}" if self.subfolder else "one folder"
        return MissingData(
            f"The {self.title} data are not available: {cause}. Save {', '.join(self.checksums)} "
            f"from {self.address} in {place}, and set {FOLDER_VARIABLE} to that folder."
        )


REGED = Source(
    "REGED",
    "https://raw.githubusercontent.com/LedererLab/FOS/"
    "7fe5391fda4a94618db4418943c91f9acadf9140/test/",
    {
        "GS.mat": "9893e8630305750556c84e072eec4d3b72130b4b5d266112cf6260ed22c46407",
        "data_obs.mat": "b274869ac98e853f122c68e52eb7e6ed8f75de7374e7d9aa46deede751794fc3",
    },
)


SOS = Source(
    "SOS",
    "https://raw.githubusercontent.com/AsmitaBanerjee/"
    "Gene-Regulatory-Network-Reconstruction-based-on-a-Hybridization-of-RNN-and-Half-Systems/"
    "fef3291eec7d9eda153793ba7643e83439e89215/",
    {
        "Exp1.txt": "8cf6e077b0321bd60d47e957b6d4c9afd36b42ead1520b57ec084ca7e584db3e",
        "Exp2.txt": "e87b493e9c07c4e3db840dd7a3c884007061d99946fd3a9d9b93e32fece85fbd",
        "Exp3.txt": "6ad831ec72bd9001e303b3681c2358a267ead8d2e91bb053f74b47f51baad421",
        "Exp4.txt": "d8f2a0df7fd484529ed1498f34491504b8d0fec6629b8daac9eb6d67fb018191",
    },
)


GENE_NETWORKS = Source(
    "gene network",
    "https://raw.githubusercontent.com/pgmpy/pgmpy/v1.0.0/pgmpy/utils/example_models/",
    {
        "ecoli70.json": "e3cfe98302c885deb4f13f012e9209b03ef803e718ba7ca666fb09324b2ad921",
        "arth150.json": "96e141aa767bb2556aea2eabb835603a286d951e95646f8ae0197d679acd551a",
        "magic-niab.json": "1694a2ccae07a5cee0a1fa9e3131f3f2d552a79c825fddecfaa996624e629d6d",
        "magic-irri.json": "d592e1ed92ae08d8f7152cc8cfc607089b1f19680b4df79377166bf7dd561338",
    },
)
