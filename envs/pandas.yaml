# The least that a Python method needs in an environment of its own. Copy it and add libraries.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pandas
