"""Reports: one self-contained HTML page, with its tables and charts beside it."""

from . import sections
from .batch import Batch, write_reports
from .document import Report
from .standard import standard_report

__all__ = ["Batch", "Report", "sections", "standard_report", "write_reports"]
