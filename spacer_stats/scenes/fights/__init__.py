"""A fight as blocks of the program. docs/reference/fights.md tells it in words."""
