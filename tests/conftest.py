import gc
import os
from pathlib import Path

# BLAS threads only get in the way of these small matrices, badly so beside a second test process.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

#: `make test` hands whole files to two processes. The first file compiles CDHC, and the folders
#: after it do without, so the second process neither waits nor compiles the same kernels.
_FIRST = ("cdhc/test_answers.py", "noisy_or", "suite", "figures", "datasets", "metrics", "numerics")


def pytest_collection_modifyitems(items):
    places = [Path(__file__).parent / name for name in _FIRST]

    def rank(item):
        ranks = (at for at, place in enumerate(places) if item.path.is_relative_to(place))
        return next(ranks, len(places))

    items.sort(key=rank)


def pytest_collection_finish():
    # Every search for garbage would otherwise go through all the libraries that the tests import.
    gc.freeze()
