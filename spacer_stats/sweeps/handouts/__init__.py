"""Tables for a rulebook, and their forms: a page, a workbook and text."""
