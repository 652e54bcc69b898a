"""One house rule that mends as much as it can."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...base.errors import SpacerError
from ...base.progress import tracked
from ...base.words import counted, printable, wrapped
from ...rules import Rules, load_rules
from ...rules.formats import FORMAT_VERSION
from ...rules.loading import overrides_between
from ...rules.settings import leaves, written, written_key
from ..findings.evidence import Finding
from .levers import Proposal
from .search import Mend, Mender

COMMENT_WIDTH = 108


class Together(NamedTuple):
    """Some mends, the rules with all of them made, and what became of the findings."""

    mends: list[Mend]
    rules: Rules
    gone: list[Finding]
    left: list[Finding]
    eased: list[Finding]  # what remains of those that are gone, too slight to list
    notes: list[str]  # on what is intended, and on a suite's targets

    @property
    def verdict(self) -> list[str]:
        gone = counted(len(self.gone), "finding")
        lines = [
            f"Checked as a whole, it removes {gone}, and has {len(self.left)} left."
        ]
        lines += [str(each) for each in self.left]
        lines += [f"(too slight to list) {each.sentence}" for each in self.eased]
        if self.left:
            lines.append(
                "spacer-stats mend lists any costlier mends for those that are left."
            )
        return lines


def together(
    first: Mender, allows: Callable[[list[Proposal]], bool], made: Sequence[Mend] = ()
) -> Together:
    """Mend the findings in turn, each under the rules that the last mend left.

    Those already `made` come first.
    """
    mends = list(made)

    def allows_one_more(change: Proposal) -> bool:
        return allows([*_changes(mends), change])

    now = made[-1].next_mender(allows_one_more) if made else first
    with tracked(list(now.findings), "Mending together") as keys:
        for key in keys:
            if key not in now.findings:
                continue
            candidates = now.mends(now.findings[key])
            fitting = (each for each in candidates if _fits(each, mends))
            if mend := preferring_the_clean(fitting):
                mends.append(mend)
                now = mend.next_mender(allows_one_more)

    # A later mend, such as another mode of help, may leave an earlier one no work.
    for mend in mends[:-1]:
        others = [each for each in mends if each is not mend]
        with suppress(SpacerError):
            without = Mender(_mended(first.rules, others))
            if _is_no_worse(without, now) and allows(_changes(others)):
                mends = others
                now = without

    gone = [key for key in first.findings if key not in now.findings]
    return Together(
        mends,
        now.rules,
        gone=[first.findings[key] for key in gone],
        left=list(now.findings.values()),
        eased=[each for each in now.heeded.unintended if each.key in gone],
        notes=now.heeded.notes,
    )


def _changes(mends: list[Mend]) -> list[Proposal]:
    return [mend.change for mend in mends]


def _mended(rules: Rules, mends: list[Mend]) -> Rules:
    for mend in mends:
        rules = load_rules(rules, mend.change.settings)
    return rules


def _fits(mend: Mend, earlier: list[Mend]) -> bool:
    is_drastic = mend.change.is_last_resort and mend.finding.severity == "low"
    if is_drastic or mend.brings_as_serious:
        return False
    brought = {finding.key for finding in mend.trial.brings}
    brings_back = any(each.finding.key in brought for each in earlier)
    return not brings_back and not overrules(mend, earlier)


def overrules(mend: Mend, earlier: list[Mend]) -> bool:
    touched = _touched(mend)
    return any(touched & _touched(each) for each in earlier)


def preferring_the_clean(mends: Iterator[Mend]) -> Mend | None:
    """One that brings nothing at all saves mending the mend."""
    best = next(mends, None)
    if best is None or not best.trial.brings:
        return best
    for mend in mends:
        if not mend.trial.brings and not mend.change.is_last_resort:
            return mend
    return best


def _is_no_worse(one: Mender, other: Mender) -> bool:
    return all(
        key in other.findings and not finding.outdoes(other.findings[key])
        for key, finding in one.findings.items()
    )


def _touched(mend: Mend) -> set[str]:
    """The dotted keys of the settings that it changes."""
    rules = mend.trial.rules
    return {key for key, _, _ in rules.changes_from(rules.parent or rules)}


def house_rule(result: Together, name: str, base: Rules | None, extends: str) -> str:
    """The file's text. `extends` names the `base`. With none, it has every setting."""
    top: dict[str, object] = {"format_version": FORMAT_VERSION}
    if base:
        top["extends"] = extends
        settings = overrides_between(base, result.rules)
    else:
        settings = result.rules.settings()
    top["name"] = name
    unclaimed = {path: value for path, value in leaves(settings) if path[0] not in top}

    paragraphs = []
    for mend in result.mends:
        finding = mend.finding
        paragraphs.append("")
        paragraphs += _comment(mend.words)
        paragraphs += _comment(
            f"It mends this ({finding.severity}): {finding.sentence}"
        )
        touched = _touched(mend)
        for path in list(unclaimed):
            if _is_under(path, touched):
                paragraphs.append(_setting_line(path, unclaimed.pop(path)))

    lines = _comment(
        "Delete any paragraph that you do not want. "
        "Add a setting as one more dotted key."
    )
    lines += [f"{key} = {written(value)}" for key, value in top.items()]
    lines += [_setting_line(path, value) for path, value in unclaimed.items()]
    lines += paragraphs
    lines.append("")
    for note in (*result.verdict, *result.notes):
        lines += _comment(note)
    return "\n".join(lines) + "\n"


def _is_under(path: tuple[str, ...], keys: set[str]) -> bool:
    """Whether it is one of these settings, or a part of one."""
    dotted = ".".join(path)
    return any(dotted == key or dotted.startswith(f"{key}.") for key in keys)


def _setting_line(path: tuple[str, ...], value: object) -> str:
    key = ".".join(map(written_key, path))
    return f"{key} = {written(value)}"


def _comment(text: str) -> list[str]:
    on_one_line = " ".join(printable(text).split())
    return wrapped(on_one_line, COMMENT_WIDTH, "# ", "#   ")
