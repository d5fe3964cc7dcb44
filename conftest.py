"""nbval's kernels listen on files, where the system has such sockets.

Jupyter picks a kernel's TCP ports before the kernel binds them, so the other worker can take one in between.
"""

import os
from functools import partial
from tempfile import TemporaryDirectory

import nbval.kernel


def pytest_configure(config):
    if os.name == "posix":
        sockets = TemporaryDirectory()
        config.add_cleanup(sockets.cleanup)
        nbval.kernel.KernelManager = partial(
            nbval.kernel.KernelManager, transport="ipc", ip=f"{sockets.name}/kernel"
        )
