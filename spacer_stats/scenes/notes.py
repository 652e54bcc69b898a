"""What a scene does under these rules that its designer may not expect.

None of it is refused, because a scene is often played under other rules on purpose.
"""

from collections.abc import Iterator

from ..base.words import spoken
from ..chance import formulas
from ..chance.degrees import DEGREES
from ..checks.situation import Capacity
from ..rules.idle import stated_and_idle
from .fights.doubts import notes_on_fights, on_lacking_scores, scores_of
from .names import Names
from .rows import always_lead
from .script import Script
from .stage import Stage
from .steps import Step
from .terms import Participant
from .values import FRAMES


def notes_on(script: Script) -> list[str]:
    notes = [*_on_the_clock(script.names), *_on_stray_counters(script.names)]
    for stage in script.stages.values():
        notes += _on_help(stage.step, script.names)
        notes += _on_settings(stage.step)
        notes += _on_going_on(stage)
    notes += _on_sheets_with_no_scores(script)
    notes += notes_on_fights(script)
    return list(dict.fromkeys(notes))


def _on_sheets_with_no_scores(script: Script) -> Iterator[str]:
    rules = script.names.rules
    for each in script.names.party:
        if each.is_in_party and not scores_of(each, rules):
            yield from on_lacking_scores(each, each, script, rules.starting_score)


def _on_stray_counters(names: Names) -> Iterator[str]:
    """A scene may have a counter of such a name, so it cannot be refused."""
    tables = {"counters": list(names.file.counters), "tracks": list(names.file.tracks)}
    for table, declared in tables.items():
        for name in ("players", "level"):
            is_unread = name not in names.mentions.read and not names.file.only
            if name in declared and is_unread:
                yield (
                    f"Nothing reads {table}.{name}. To set the party's {name}, move "
                    "that line above the first [table]."
                )


def _on_the_clock(names: Names) -> Iterator[str]:
    if FRAMES in names.changing or names.file.only:
        return
    for ending in names.file.endings.values():
        if ending.when and FRAMES.name in formulas.names_in(formulas.read(ending.when)):
            yield (
                "An ending reads frames, but no step takes any. Give a step frames = 1."
            )


def _on_help(step: Step, names: Names) -> Iterator[str]:
    if not step.terms or not step.helpers:
        return
    situation = step.terms.situation
    if not situation.most_helpers:
        yield (
            f"Nobody helps at {spoken(step.name)}, "
            f"because it takes no help under {step.rules.name}."
        )
        return
    for who in step.helpers:
        if names.out(who).value(names.starting):
            continue
        sheet = Participant(step.terms, names, who).sheet(names.starting)
        reason = situation.why_not(Capacity.HELP, sheet)
        if reason:
            yield f"As the scene starts, {reason}"


def _on_settings(step: Step) -> Iterator[str]:
    where = f"at {spoken(step.name)}"
    under = f"under {step.rules.name}"
    for degree, name in enumerate(DEGREES):
        if degree not in step.rollable_degrees and step.table.own_row(degree):
            yield f"There is no {spoken(name)} {where} {under}, so its row is not used."
    if step.own_settings:
        for idle in stated_and_idle(step.rules, step.own_settings):
            yield f"The setting {idle.keys[-1]} {where} does nothing {under}."
    can_run_out = any(map(step.is_unfinished_after, step.rollable_failures))
    if step.terms and step.reroll and step.who is None:
        yield (
            f"Nobody leads {where}, so its roll is never rerolled. "
            "Give it a who, or reroll = false."
        )
    if step.terms and step.table.otherwise and not can_run_out:
        yield (
            f"No failure {where} is tried again {under}, "
            "so its `otherwise` is not used."
        )


def _on_going_on(stage: Stage) -> Iterator[str]:
    """Failures that go on as a success does, at a step whose task is tried again."""
    step = stage.step
    where = f"At {spoken(step.name)}"
    unfinished = list(filter(step.is_unfinished_after, step.rollable_failures))
    is_held_back = any(map(stage.holds_back, unfinished))
    for degree in step.rollable_failures:
        if always_lead(step.rows[degree].next):
            continue
        name = DEGREES[degree]
        # A row of its own says that it goes on, unless `otherwise` casts doubt.
        is_in_doubt = stage.otherwise or not step.table.own_row(degree)
        if degree in unfinished:
            is_limited = step.table.when or step.action.max_attempts
            can_run_out = is_limited or not step.again_after(degree)
            if can_run_out and not stage.holds_back(degree):
                yield from _on_running_out(stage, where)
        elif is_held_back and is_in_doubt:
            yield (
                f"{where}, a {spoken(name)} is not tried again, so play can go on "
                f'without a success. To stop that, write {name} = {{ next = "..." }}.'
            )


def _on_running_out(stage: Stage, where: str) -> Iterator[str]:
    """The step seems to tell success from failure, but may do so only by accident."""
    step = stage.step
    advice = "To stop them, give it an `otherwise`."
    if stage.tests_for_success:
        yield (
            f"{where}, tries that run out go on by its `next` with no success, since "
            f"that tests a value that a success changes. {advice}"
        )
    elif step.following and not always_lead(step.table.next):
        yield (
            f"{where}, tries that run out can go on to {spoken(step.following)} with "
            f"no success, since every success leaves by its own `next`. {advice}"
        )
