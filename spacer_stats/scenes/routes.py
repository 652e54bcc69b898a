"""Where play can go from each step, and the mistakes that show in that."""

from collections.abc import Iterable, Iterator, Mapping

from ..base.errors import SpacerError
from ..base.words import counted, spoken
from ..chance.degrees import CRITICALS, DEGREES, PLAIN_SUCCESS
from .schema import EACH, TOGETHER, Way
from .steps import Step


def _always_leads(ways: Iterable[Way]) -> bool:
    return any(way.when is None for way in ways)


def possible_degrees(step: Step) -> list[int]:
    if not step.teams:
        return [PLAIN_SUCCESS]
    criticals = step.teams.situation.rules.critical_degrees
    return [degree for degree, name in enumerate(DEGREES) if name not in CRITICALS or name in criticals]


def is_passed_by_failing(step: Step) -> bool:
    """Whether a lead who runs out of attempts goes the same way as one who succeeds."""
    failure, success = PLAIN_SUCCESS - 1, step.table.row(PLAIN_SUCCESS)
    is_told_apart = success.next or success.do or step.table.row(failure).next
    return bool(step.action.max_attempts and step.again_after(failure) and not is_told_apart)


def _falls_through(step: Step, is_last: bool) -> bool:
    """Whether play can go on to the following step. The last may instead repeat until an ending holds."""
    if step.choices or _always_leads(step.table.next):
        return False
    repeats = is_last and step.action.max_attempts is None and step.who not in (EACH, TOGETHER)
    stays = all(
        _always_leads(step.table.row(degree).next) or (repeats and step.again_after(degree))
        for degree in possible_degrees(step)
    )
    return step.table.when is not None or not stays


def _require_stated_failure(step: Step) -> None:
    for degree in (each for each in possible_degrees(step)[::-1] if each < PLAIN_SUCCESS):
        repeats = step.action.by_degree[degree].again and step.action.max_attempts is None
        if not repeats and not step.table.row_for(degree):
            name = DEGREES[degree]
            if step.action.by_degree[degree].again and step.action.max_attempts:
                raise SpacerError(
                    f"{step.key}: under {step.rules.name}, {step.rules.title(step.action_key)} allows only "
                    f"{counted(step.action.max_attempts, 'attempt')}, so say where play goes with no "
                    'success. Write success = { next = "..." } and failure = { again = true }, and give '
                    "the step a next for those who never succeed."
                )
            raise SpacerError(
                f"{step.key}: say what a {spoken(name)} means, or the party would go on as if "
                f'it had succeeded. Write {name} = {{ again = true }}, {{ next = "..." }}, or {{}} to go on.'
            )


def recurring_steps(steps: Mapping[str, Step]) -> list[str]:
    """The steps that play can enter more than once. A scene whose steps do not join up is refused."""
    order, onward = list(steps), {}
    for place, (name, step) in enumerate(steps.items()):
        _require_stated_failure(step)
        ways = [*step.next, *(way for row in step.rows.values() for way in row.next)]
        onward[name] = {*step.choices, *(to for _, to in ways)}
        if _falls_through(step, name == order[-1]):
            if name == order[-1]:
                raise SpacerError(
                    f'{step.key}: the last step must always lead somewhere. Give it next = "an ending or a '
                    'step", or end its list with one that has no when.'
                )
            onward[name].add(order[place + 1])

    def after(name: str) -> set[str]:
        found, new = set[str](), onward[name]
        while new:
            found |= new
            new = {to for each in new for to in onward.get(each, ())} - found
        return found

    reached = after(order[0])
    for name in (name for name in order[1:] if name not in reached):
        raise SpacerError(f"steps.{name}: nothing leads here. Name it in a next or a choose, or remove it.")
    return [name for name in order if name in after(name)]


def idle_settings(steps: Mapping[str, Step], clock_is_stopped: bool) -> Iterator[str]:
    """What the file says that can never act. It is no mistake, since other rules may be tried on purpose."""
    if clock_is_stopped:
        yield "An ending reads frames, but no step takes any."
    for name, step in steps.items():
        where, rules = f"at {spoken(name)}", step.rules.name
        if step.teams and step.table.helpers and not step.teams.situation.most_helpers:
            yield f"Nobody helps {where}, because it takes no help under {rules}."
        elif step.teams:
            yield from (f"As the scene starts, {each}" for each in step.teams.barred_at_first())
        for degree in sorted(set(range(4)) - set(possible_degrees(step))):
            if getattr(step.table, DEGREES[degree]):
                yield f"There is no {spoken(DEGREES[degree])} {where} under {rules}, so its row is not used."
