"""Rewrite rules and inlining, in phases."""

from .making import make_rule
from .settings import using_rules

__all__ = ["make_rule", "using_rules"]
