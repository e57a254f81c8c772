"""What the Snakemake workflow calls: settings, the plan, isolated runs, scores and the report."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
#: The folder of the Snakefile: inside the package once installed, else the checkout.
WORKFLOW_ROOT = _PACKAGE / "packaged" if (_PACKAGE / "packaged").is_dir() else _PACKAGE.parents[1]
#: For `include:` and `module` in a Snakefile of the user's own.
SNAKEFILE = str(WORKFLOW_ROOT / "Snakefile")
