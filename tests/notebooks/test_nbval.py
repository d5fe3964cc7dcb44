"""The project's own pytest settings make nbval fail a false check and a changed number."""

import os
import re
import subprocess
import sys

import nbformat
import pytest
from nbformat import v4
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel

from tests.helpers import course

LAB = """
def show(panels, gamma):
    panels[0].frame("", x="", y="", xlim=(0, 1), ylim=(0, 1))
    return f"The value is {rl.fmt(1 / (1 - gamma))}."
rl.lab("Value", show, panels=1, gamma=rl.controls.gamma(0.9))"""


def test_a_false_check_or_a_changed_number_fails(tmp_path):
    def line(number):
        return v4.new_output("stream", text=f"✓ id · sum: both are {number}, to within 1e-9\n")

    def caption(number):
        data = {"text/plain": f"Lab: Value. γ = 0.9. The value is {number}.", "image/png": ""}
        return v4.new_output("execute_result", data, execution_count=1)

    cells = [
        ("import rlcourse as rl", [], "PASSED"),
        ('rl.check.equal("id", "sum", 1 + 1, 2)', [line(2)], "PASSED"),
        ('rl.check.equal("id", "sum", 1 + 2, 2)', [line(2)], "FAILED"),
        ('rl.check.equal("id", "sum", 1 + 2, 3)', [line(2)], "FAILED"),
        (LAB, [caption(10)], "PASSED"),
        (LAB, [caption(10.01)], "FAILED"),
    ]
    book = v4.new_notebook(
        cells=[v4.new_code_cell(code, outputs=saved, execution_count=1) for code, saved, _ in cells]
    )
    nbformat.write(book, tmp_path / "planted.ipynb")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-c",
        course.ROOT / "pyproject.toml",
        "-n0",
        "-v",
        "--color=no",
    ]
    run = subprocess.run(
        [*command, "-p", "no:cacheprovider", tmp_path],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert re.findall(r"Cell \d+ .*?(PASSED|FAILED)", run.stdout) == [
        verdict for *_, verdict in cells
    ], run.stdout
    assert run.returncode == 1


@pytest.mark.skipif(os.name != "posix", reason="no sockets in files")
def test_a_kernel_has_no_port_for_the_other_worker_to_take():
    kernel = RunningKernel(CURRENT_ENV_KERNEL_NAME)
    try:
        assert kernel.km.get_connection_info()["transport"] == "ipc"
    finally:
        kernel.stop()
