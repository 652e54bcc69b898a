"""One house rule that mends as much as it can."""

import textwrap
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...base.progress import tracked
from ...base.words import printable
from ...rules import Rules
from ...rules.formats import FORMAT_VERSION
from ...rules.loading import overrides_between, written, written_key
from ..findings.evidence import Finding
from .levers import Change
from .search import Mend, Mender

Path = tuple[str, ...]


class Together(NamedTuple):
    """Each mend was tried on top of those before it, so the last one's rules have them all."""

    mends: list[Mend]
    rules: Rules
    gone: list[Finding]
    left: list[Finding]


def together(first: Mender, allows: Callable[[list[Change]], bool]) -> Together:
    mends, now = list[Mend](), first

    def fits(mend: Mend) -> bool:
        """It overrules no earlier mend, and brings nothing as serious, nor anything that is mended."""
        taken, mended = (
            {key for each in mends for key in _touched(each)},
            {each.finding.key for each in mends},
        )
        is_drastic = mend.change.is_last_resort and mend.finding.severity == "low"
        is_clean = not mend.brings_as_serious and not any(each.key in mended for each in mend.brings)
        return is_clean and not is_drastic and not taken & _touched(mend)

    with tracked(list(first.findings), "Mending together") as keys:
        for key in keys:
            if key in now.findings and (mend := next(filter(fits, now.mends(now.findings[key])), None)):
                mends.append(mend)
                now = Mender(mend.rules, lambda more: allows([*(each.change for each in mends), more]))
    gone = [each for key, each in first.findings.items() if key not in now.findings]
    return Together(mends, now.rules, gone, list(now.findings.values()))


def _leaves(settings: dict[str, Any], above: Path = ()) -> Iterator[tuple[Path, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, (*above, key))
        else:
            yield (*above, key), value


def _touched(mend: Mend) -> set[str]:
    return {key for key, *_ in mend.rules.changes_from(mend.rules.parent or mend.rules)}


def _comment(text: str) -> list[str]:
    return textwrap.wrap(
        " ".join(printable(text).split()), 108, initial_indent="# ", subsequent_indent="#   "
    )


def house_rule(result: Together, name: str, base: Rules | None, extends: str, checked: str) -> str:
    """The file's text. `extends` names the `base`, and with none the file holds every setting."""
    settings = overrides_between(base, result.rules) if base else result.rules.settings()
    top = {"format_version": FORMAT_VERSION} | ({"extends": extends} if base else {}) | {"name": name}
    lines = [f"{key} = {written(value)}" for key, value in top.items()]
    left = {path: value for path, value in _leaves(settings) if path[0] not in top}

    def stated(paths: list[Path]) -> list[str]:
        return [f"{'.'.join(map(written_key, path))} = {written(left.pop(path))}" for path in paths]

    parts = []
    for mend in result.mends:
        touched = tuple(f"{key}." for key in _touched(mend))
        own = [path for path in left if f"{'.'.join(path)}.".startswith(touched)]
        finding = f"It mends this ({mend.finding.severity}): {mend.finding.sentence}"
        parts += ["", *_comment(mend.change.words), *_comment(finding), *stated(own)]
    lines += [*stated(list(left)), *parts, "", *_comment(checked)]
    lines += [line for each in result.left for line in _comment(str(each))]
    return "\n".join([*lines, ""])
