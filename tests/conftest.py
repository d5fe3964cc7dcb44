"""Keeps the whole run short on two cores."""

import os

import processes

os.environ.update(processes.SETTINGS)  # workers and their kernels inherit them

LONGEST = ("test_labs", "test_browser_present", "test_browser_lab", "test_install")


def pytest_collection_modifyitems(items):
    """Start the longest files first, so that the two workers finish together."""
    rank = {name: place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: rank.get(item.path.stem, len(rank)))
