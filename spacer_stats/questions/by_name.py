"""The distributions of a result's effects or values, to be asked for by name."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from ..base import inputs
from ..base.words import printable
from ..chance.distribution import Distribution


class ByName(Mapping[str, Distribution]):
    """It lists the `shown` names, and answers to those and to the `others`.

    Each distribution is worked out when first asked for.
    """

    def __init__(
        self,
        kind: str,
        work_out: Callable[[str], Distribution],
        *,
        shown: Iterable[str],
        others: Iterable[str],
    ) -> None:
        self._kind = kind
        self._work_out = work_out
        self._shown = list(shown)
        self._names = [*self._shown, *others]
        self._found: dict[str, Distribution] = {}

    def __getitem__(self, name: str) -> Distribution:
        key = inputs.named(name, self._names, self._kind)
        if key not in self._found:
            self._found[key] = self._work_out(key)
        return self._found[key]

    def __contains__(self, name: object) -> bool:
        # A Mapping's own would work the distribution out.
        return inputs.plain_name(str(name)) in map(inputs.plain_name, self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._shown)

    def __len__(self) -> int:
        return len(self._shown)

    def __repr__(self) -> str:
        names = ", ".join(self._shown) or "there are none"
        return printable(f"Ask for one {self._kind} by its name: {names}.")
