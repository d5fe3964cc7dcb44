"""The project's shape: its two lists of dependencies, and which module may import which."""

import ast
import inspect
import re
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import rlcourse as rl

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "rlcourse"
# A module imports from its own layer and earlier ones. A private helper belongs to the latest layer it uses.
LAYERS = [
    {"mdp", "policies", "features"},
    {"files", "_gymnasium"},
    {"exact", "chains", "planning", "bounds"},
    {"sampling", "monte_carlo", "td", "gradients"},
    {"ui"},
    {"cli"},
]


def imported(path):
    """The dotted name of everything that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = path.relative_to(ROOT).parts[: -node.level]
            yield from (".".join(filter(None, [*parents, node.module, a.name])) for a in node.names)


def imports_by_module():
    """A subpackage counts as one module."""
    found = {}
    for path in PACKAGE.rglob("*.py"):
        module = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        found.setdefault(module, set()).update(imported(path))
    return found


def test_requirements_are_in_step_with_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = [*project["project"]["dependencies"], *project["dependency-groups"]["test"], "-e ."]
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(line for line in lines if line and not line.startswith("#")) == sorted(wanted)


def test_importing_the_package_loads_nothing_slow():
    code = "import sys, rlcourse; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "rlcourse.exact" in loaded
    assert not loaded & {"matplotlib", "ipywidgets", "gymnasium", "scipy.stats", "rlcourse.ui"}


def test_only_ui_draws():
    drawing = {
        module
        for module, names in imports_by_module().items()
        if {name.split(".")[0] for name in names} & {"matplotlib", "ipywidgets"}
    }
    assert drawing <= {"ui"}


def test_modules_keep_to_their_layers():
    imports = imports_by_module()
    uses = {
        module: {name.split(".")[1] for name in names if name.startswith("rlcourse.")}
        & imports.keys() - {module}
        for module, names in imports.items()
    }
    assert "mdp" in uses["exact"]
    layer = {module: i for i, modules in enumerate(LAYERS) for module in modules}
    for module in TopologicalSorter(uses).static_order():  # raises on a cycle
        if module.startswith("_"):
            layer.setdefault(module, max((layer[used] for used in uses[module]), default=0))
        assert module in layer, f"{module} is in no layer"
        later = {used for used in uses[module] if layer[used] > layer[module]}
        assert not later, f"{module} imports {later} from a later layer"


def test_the_interface_page_names_every_public_function_and_its_examples_run():
    page = (ROOT / "docs" / "interface.md").read_text(encoding="utf-8")
    for name in set().union(*LAYERS[:4], {"check", "controls"}) - {"mdp", "files", "_gymnasium"}:
        module = getattr(rl, name)
        public = getattr(module, "__all__", None) or [
            key
            for key, item in inspect.getmembers(module, inspect.isfunction)
            if item.__module__ == module.__name__ and not key.startswith("_")
        ]
        documented = set(re.findall(rf"`{name}\.([a-z]\w*)", page))
        assert documented == {key for key in public if key.islower()}
    for example in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(example, {"rl": rl})
