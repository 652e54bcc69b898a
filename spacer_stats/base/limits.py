"""How large a question may be. docs/reference/limits.md explains each limit."""

from .errors import SpacerError

NUMBER = 1_000_000
MARGIN = 10_000
HELPERS = 200
DICE_TEXT = 500
NESTING = 20
OPERATIONS = 50
DICE_IN_TERM = 200
SIDES = 10_000
SPREAD = 200_000
EXACT_STEPS = 10**10
TRIALS = 10**11
DICE_ROLLED = 10**13
SEED = 2**63 - 1
THREADS = 256
ROWS = 2_000_000
RAW_CELLS = 200_000_000
ATTEMPTS = 10_000
STATES = 300_000
TEAMS = 100_000
SCENE_STATES = 3_000_000
QUICK_STATES = 300_000
SCENE_MOVES = 60_000_000
SCENE_VALUES = 100_000_000
COUNTED_STATES = 1_000_000
COUNTED_MOVES = 10_000_000
SCENE_TEAMS = 25_000
SCENE_STEPS = 100
SCENE_PARTY = 50
LEVEL = 1_000
FOES = 200
MOVES = 100
TIMES = 100
ORDERS = 10_000
COMBINATIONS = 10_000
SLIDERS = 4
SLIDER_COMBINATIONS = 1_000
REPORTS = 1_000
REPORT_SCENES = 20
FILE_BYTES = 1_000_000
WORKBOOK_BYTES = 50_000_000
WORKBOOK_CELLS = 1_000_000
EXTENDS = 50


def require(amount: float, limit: int, what: str, advice: str) -> None:
    """Refuse work past a limit. Call it before the work starts."""
    if amount > limit:
        raise SpacerError(
            f"Too many {what}: {amount:,.0f}, and the limit is {limit:,}. {advice}"
        )
