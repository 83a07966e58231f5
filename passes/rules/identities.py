"""The built-in rules, which are filed by topic in `topics/`."""

from functools import cache
from importlib.resources import files

from xdsl.context import Context
from xdsl.dialects import arith, builtin, math
from xdsl.parser import Parser

from ...dialects.hoopl import Hoopl
from ...dialects.rules import RuleOp
from .rule import Rule


@cache
def identities() -> list[Rule]:
    context = Context()
    for dialect in (builtin.Builtin, arith.Arith, math.Math, Hoopl):
        context.load_dialect(dialect)
    paths = sorted(files(__package__ or "").joinpath("topics").iterdir(), key=lambda path: path.name)
    modules = [Parser(context, path.read_text("utf-8"), path.name).parse_module() for path in paths]
    return [Rule(op, is_built_in=True) for module in modules for op in module.ops if isinstance(op, RuleOp)]
