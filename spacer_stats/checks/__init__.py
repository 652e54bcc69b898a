"""Resolves names, scores, helpers and conditions into the dice and integers that the engines see."""
