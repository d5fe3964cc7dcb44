"""What the JupyterLab and Voilà servers share. Each runs in the command's own process."""

import os
import signal
from collections.abc import Mapping
from pathlib import Path

HELP_FLAGS = {"help-all", "version"}
DEFAULTS = {"AsyncMappingKernelManager.kernel_manager_class": "rlcourse.cli._kernels.KernelManager"}

# Tornado drops a message past 10 MB without a word. An upload past our own limit should arrive, and be refused.
UPLOAD_SETTINGS = {"websocket_max_message_size": 100 * 2**20}


def set_our_environment() -> None:
    """Put our template, extensions, settings and ``python3`` kernelspec ahead of the user's.

    That kernelspec starts "python", which Jupyter replaces by the interpreter that it runs in.
    """
    # After a matrix product the idle threads spin, on cores that the browser needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    ours = Path(__file__).resolve().with_name("_jupyter")
    for variable, folder in {"JUPYTER_PATH": ours, "JUPYTER_CONFIG_PATH": ours / "config"}.items():
        os.environ[variable] = os.pathsep.join(
            filter(None, [str(folder), os.environ.get(variable)])
        )


def with_defaults(options: list[str], defaults: Mapping[str, object]) -> list[str]:
    """Add the defaults that ``options`` does not set, since Jupyter refuses a setting given twice.

    On the command line, they also win over the user's configuration files.
    """
    given = {_setting(option) for option in options if option.startswith("-")}
    ours = [f"--{name}={value}" for name, value in defaults.items() if _setting(name) not in given]
    return [*ours, *options]


def _setting(option: str) -> str:
    """``ip`` for both ``--ip=::1`` and ``--ServerApp.ip``."""
    return option.lstrip("-").split("=")[0].split(".")[-1].replace("-", "_")


def stop_at_first_ctrl_c() -> None:
    """Treat Ctrl-C like SIGTERM, on which a server shuts down its kernels and removes its files."""
    signal.signal(signal.SIGINT, lambda *_: signal.raise_signal(signal.SIGTERM))
