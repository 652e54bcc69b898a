"""The figures behind "Try a change", worked out beforehand for every combination.

They are already rounded, so that templates/sliders.js only looks them up and draws.
"""
