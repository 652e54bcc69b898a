"""Rules as data: the file format, loading, characters and parties."""

from .characters import Character, create_character
from .loading import RulesLike, load_rules
from .rule_set import Rules

__all__ = ["Character", "Rules", "RulesLike", "create_character", "load_rules"]
