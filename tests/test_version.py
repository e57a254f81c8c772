import tomllib
from pathlib import Path

import pytest
import yaml

from hiddencause.cli import main

ROOT = Path(__file__).parents[1]


def test_the_command_and_the_citation_name_the_packages_version(capsys):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"hiddencause {version}\n"
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == version
