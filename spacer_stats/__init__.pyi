from . import balance as balance, plots as plots, report as report
from .advice.best_team import best_team as best_team
from .advice.builds import (
    builds as builds,
    coverage as coverage,
    level_path as level_path,
)
from .advice.compare.comparison import Comparison as Comparison, compare as compare
from .advice.encounters.table import encounter_table as encounter_table
from .advice.findings import findings as findings
from .advice.help import (
    break_even as break_even,
    help_value as help_value,
    together_or_apart as together_or_apart,
)
from .advice.inverse import (
    difficulty_for as difficulty_for,
    ladder as ladder,
    score_for as score_for,
)
from .advice.matters import what_matters as what_matters
from .advice.teams import all_teams as all_teams
from .balance.mending import mend as mend
from .balance.tuning import tune as tune
from .base.errors import NotAllowedError as NotAllowedError, SpacerError as SpacerError
from .chance.distribution import Distribution as Distribution
from .notebook.panel import explore as explore
from .questions.dice import dice as dice
from .questions.odds import Odds as Odds, odds as odds
from .questions.play_out import PlayOut as PlayOut, play_out as play_out
from .questions.play_scene import play_scene as play_scene
from .questions.roll import roll as roll
from .questions.scene_result import SceneResult as SceneResult
from .report import (
    Report as Report,
    standard_report as standard_report,
    write_reports as write_reports,
)
from .rules import (
    Character as Character,
    Rules as Rules,
    create_character as create_character,
    load_rules as load_rules,
)
from .rules.party import load_party as load_party
from .scenes.loading import load_scene as load_scene
from .scenes.scene import Scene as Scene
from .sweeps.scenes import sweep_scene as sweep_scene
from .sweeps.screen import gm_screen as gm_screen
from .sweeps.sweep import sweep as sweep

__version__: str
