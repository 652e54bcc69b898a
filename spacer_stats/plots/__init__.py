"""Charts: tidy tables in, matplotlib axes out.

None of them computes a chance or changes the global theme. They keep their own style
whatever your theme is, but on your own axes, given as `ax=`, they follow it.
"""

from ..base.errors import no_such_name
from .bars import bands, comparison, findings, ranking, teams
from .distributions import attempts, distribution
from .frame import blank, save
from .grids import heat_map, ladder
from .lines import curves
from .party import characters, fights
from .scenes import endings, frames, what_matters

__all__ = [
    "attempts",
    "bands",
    "blank",
    "characters",
    "comparison",
    "curves",
    "distribution",
    "endings",
    "fights",
    "findings",
    "frames",
    "heat_map",
    "ladder",
    "ranking",
    "save",
    "teams",
    "what_matters",
]


def __getattr__(name: str) -> object:
    raise no_such_name(__name__, name, __all__)
