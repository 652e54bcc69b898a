"""Monte Carlo and exact odds, charts and balance checks for tabletop game designers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import NotAllowedError, SpacerError

if TYPE_CHECKING:
    from . import balance, plots, report
    from .analysis.best_team import best_team
    from .analysis.builds import builds, coverage, level_path
    from .analysis.compare import Comparison, compare
    from .analysis.findings import findings
    from .analysis.help import break_even, help_value, together_or_apart
    from .analysis.inverse import difficulty_for, ladder, score_for
    from .analysis.sweeps import sweep
    from .analysis.teams import all_teams
    from .balance.tuning import tune
    from .distribution import Distribution
    from .explorer import explore
    from .questions.dice import dice
    from .questions.odds import Odds, odds
    from .questions.play_out import PlayOut, play_out
    from .questions.roll import roll
    from .report import Report, standard_report, write_reports
    from .rules import Character, Rules, create_character, load_rules
    from .rules.party import load_party

# Each name loads on first use, because pandas and matplotlib take longer to import than most answers.
_HOMES = {
    "analysis.best_team": ("best_team",),
    "analysis.builds": ("builds", "coverage", "level_path"),
    "analysis.compare": ("Comparison", "compare"),
    "analysis.findings": ("findings",),
    "analysis.help": ("break_even", "help_value", "together_or_apart"),
    "analysis.inverse": ("difficulty_for", "ladder", "score_for"),
    "analysis.sweeps": ("sweep",),
    "analysis.teams": ("all_teams",),
    "balance.tuning": ("tune",),
    "distribution": ("Distribution",),
    "explorer": ("explore",),
    "questions.dice": ("dice",),
    "questions.odds": ("Odds", "odds"),
    "questions.play_out": ("PlayOut", "play_out"),
    "questions.roll": ("roll",),
    "report": ("Report", "standard_report", "write_reports"),
    "rules": ("Character", "Rules", "create_character", "load_rules"),
    "rules.party": ("load_party",),
}

__all__ = [
    "Character", "Comparison", "Distribution", "NotAllowedError", "Odds", "PlayOut", "Report", "Rules",
    "SpacerError", "all_teams", "balance", "best_team", "break_even", "builds", "compare", "coverage",
    "create_character", "dice", "difficulty_for", "explore", "findings", "help_value", "ladder",
    "level_path", "load_party", "load_rules", "odds", "play_out", "plots", "report", "roll", "score_for",
    "standard_report", "sweep", "together_or_apart", "tune", "write_reports",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = next((module for module, names in _HOMES.items() if name in names), None)
    value = (
        getattr(import_module(f".{home}", __name__), name) if home else import_module(f".{name}", __name__)
    )
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return list(__all__)
