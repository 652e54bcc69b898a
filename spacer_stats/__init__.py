"""Monte Carlo and exact odds, charts and balance checks for tabletop game designers."""

import lazy_loader

from .base.errors import no_such_name

__version__ = "0.3.0"

# The public names stand in __init__.pyi. Each loads on first use, because pandas and
# matplotlib take longer to import than most answers.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise no_such_name(__name__, name, __all__)
    return _load(name)
