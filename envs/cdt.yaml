# For the cdt:<Learner> methods. cdt needs PyTorch and setuptools, but declares neither.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - networkx
  - numba
  - pandas
  - pip
  - platformdirs
  - pytorch-cpu
  - scikit-learn
  - scipy
  - setuptools
  - statsmodels
  - pip:
      - cdt==0.6.0
