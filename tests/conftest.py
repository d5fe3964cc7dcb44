"""Keeps the whole run short on two cores."""

import os

# Workers, servers and kernels inherit these. Idle BLAS threads spin, and without cached bytecode each
# kernel takes several times as long to start.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

LONGEST = ("test_labs", "test_browser_present", "test_browser_lab", "test_install")


def pytest_collection_modifyitems(items):
    """Start the longest files first, so that the two workers finish together."""
    rank = {name: place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: rank.get(item.path.stem, len(rank)))
