"""The teaching tools that the notebooks call: labs, figures, checks and exercises."""

from rlcourse.ui import check, colors, controls
from rlcourse.ui._exercise import exercise
from rlcourse.ui._lab import lab
from rlcourse.ui._still import draw, figure
from rlcourse.ui._text import fmt, table

__all__ = ["check", "colors", "controls", "draw", "exercise", "figure", "fmt", "lab", "table"]
