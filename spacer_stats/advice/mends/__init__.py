"""Changes that remove a finding: which to try, and what each does to the rest of the game."""
