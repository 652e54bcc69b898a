"""How a result's figures were found, in words."""

from ..engines.sampling import Sampling


def method_words(sampling: Sampling | None) -> str:
    if sampling:
        return f"{sampling.trials:,} trials, seed {sampling.seed}."
    return "Exact."
