"""Running a notebook for the site, and drawing its labs."""

import hashlib
import os
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from rlcourse import _shipped
from rlcourse.cli import _notebooks
from rlcourse.cli.site._marker import MARKER

RESULT = "notebook.json"  # written last, so a folder that has it is complete
_KERNEL = "__import__('importlib').import_module('rlcourse.cli.site._kernel')"


@dataclass(frozen=True)
class Source:
    path: Path
    book: NotebookNode  # less what the site leaves out

    @cached_property
    def beside(self) -> list[Path]:
        """The files in its folder that it names, such as an MDP or a picture."""
        text = "\n".join(cell.source for cell in self.book.cells)
        names = set(re.findall(r"""["'(]([^"'()\n]{1,200}\.\w+)["')]""", text))
        names |= {f"{name}.py" for name in re.findall(r"(?:import|from) (\w+)", text)}
        files = [self.path.parent / name for name in sorted(names) if not name.endswith(".ipynb")]
        return [file for file in files if file.is_file()]

    @cached_property
    def key(self) -> str:
        """It changes with whatever a picture depends on, so neither the build nor a browser keeps a stale one."""
        cells = [(c.cell_type, c.source, c.metadata, c.get("attachments")) for c in self.book.cells]
        parts = [
            _package(),
            repr((self.path.name, cells)).encode(),
            *map(Path.read_bytes, self.beside),
        ]
        return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


@cache
def _package() -> bytes:
    files = [*Path(__file__).parents[2].rglob("*.py"), *_shipped.DATA.glob("*.*")]
    versions = [version(name).encode() for name in ("numpy", "matplotlib", "gymnasium")]
    return b"\0".join([*versions, *map(Path.read_bytes, sorted(files))])


@contextmanager
def _kernel(client: NotebookClient, cwd: Path) -> Iterator[None]:
    """It listens on files where it can, since kernels that start together can take each other's TCP ports."""
    with TemporaryDirectory() as sockets:
        # A socket's whole path may have 103 bytes on macOS, and 107 on Linux.
        if os.name == "posix" and len(os.fsencode(sockets)) <= 90:
            manager = client.create_kernel_manager()
            manager.transport, manager.ip = "ipc", f"{sockets}/kernel"
        with client.setup_kernel(cwd=str(cwd)):
            yield


def run(source: Source, folder: Path, tick: Callable[[], object], stop: threading.Event) -> None:
    """Fill ``folder`` with the pictures, and the notebook as it ran. ``tick`` is called after each cell."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    book = nbformat.from_dict(source.book)
    extra = nbformat.v4.new_code_cell()  # for our own calls
    book.cells.append(extra)
    client = NotebookClient(
        book, kernel_name="python3", record_timing=False, coalesce_streams=True, timeout=None
    )
    client.extra_arguments = ["--IPKernelApp.log_level=ERROR"]  # its notices would break up the bar

    def call(code: str) -> None:
        extra.source = f"{_KERNEL}.{code}"
        client.execute_cell(extra, len(book.cells) - 1, store_history=False)

    place = "its start"
    try:
        client.reset_execution_trackers()
        with _kernel(client, source.path.parent):
            call("start(__import__('rlcourse'))")
            for i, cell in enumerate(book.cells[:-1]):
                if stop.is_set():
                    return
                place = f"cell {i + 1}"
                client.execute_cell(cell, i)
                for output in cell.get("outputs", []):
                    if number := output.get("data", {}).get(MARKER):
                        options = cell.metadata.get("site", {})
                        call(f"export({number}, {str(folder.resolve())!r}, {options!r})")
                tick()
    except CellExecutionError as error:
        cause = error.evalue if error.ename == "RuntimeError" else f"{error.ename}: {error.evalue}"
        raise ValueError(f"{source.path.name}, {place}: {cause}") from error
    except DeadKernelError as error:
        raise ValueError(f"{source.path.name}, {place}: the kernel died") from error
    book.cells.pop()
    nbformat.write(book, folder / "draft")
    (folder / "draft").rename(folder / RESULT)


def read(path: Path, solutions: bool) -> Source:
    book = _notebooks.read(path)
    book.cells = [
        cell for cell in book.cells if solutions or not _notebooks.tagged(cell, "solution")
    ]
    return Source(path, book)
