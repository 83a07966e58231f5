"""The dialects, passes, front ends and targets that `opt-tool` knows by name, the user's included."""

import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from difflib import get_close_matches
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any, TypeVar

from xdsl.ir import Dialect
from xdsl.passes import ModulePass
from xdsl.universe import Universe
from xdsl.utils.arg_spec import ArgSpec, ArgSpecConvertible, parse_pipeline
from xdsl.utils.exceptions import ArgSpecParseError

from ..semantics import CompileError
from .tracebacks import users_report

T = TypeVar("T", bound=ArgSpecConvertible)


class Catalogue:
    def __init__(self) -> None:
        universe = Universe.get_multiverse()
        self.dialects, self.passes = dict(universe.all_dialects), dict(universe.all_passes)
        self.frontends, self.targets = universe.all_frontends, universe.all_targets
        self.loaded: list[type[ModulePass]] = []

    def load(self, path: Path) -> None:
        """Run a user's file, and register the dialects, passes and analyses among its top-level names."""
        from ..dataflow import DataflowPass
        from ..dataflow.analysis import Analysis
        from ..passes.analyses import register_analysis

        analyses: dict[str, type[Any]] = {}
        for item in _run_file(path).values():
            if isinstance(item, Dialect):
                _add("dialect", self.dialects, item.name, item, path)
            elif isinstance(item, type) and issubclass(item, ModulePass) and hasattr(item, "name"):
                _add("pass", self.passes, item.name, item, path)
                self.loaded.append(item)
                if issubclass(item, DataflowPass):
                    analyses[item.name] = item
            elif isinstance(item, type) and issubclass(item, Analysis):
                is_ours = item.__module__.startswith(f"{__name__.partition('.')[0]}.")
                if not is_ours:
                    analyses.setdefault(re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", item.__name__).lower(), item)
        for name, source in analyses.items():
            register_analysis(name, source)


def _add(what: str, table: dict[str, Callable[[], Any]], name: str, item: object, path: Path) -> None:
    if name in table and table[name]() is not item:
        raise CompileError(f"{path} defines the {what} '{name}', but that name is taken")
    table[name] = lambda: item


def _run_file(path: Path) -> dict[str, Any]:
    """As a module, so that it can import the files beside it, and they can import it."""
    if not path.is_file():
        raise CompileError(f"cannot load {path}: there is no such file")
    path = path.resolve()
    sys.path.append(str(path.parent))
    known = sys.modules.get(path.stem)
    if known is not None and getattr(known, "__file__", None) == str(path):
        return vars(known)
    # A file called `types.py` must not take the place of Python's own.
    is_free = known is None and getattr("." not in path.stem and find_spec(path.stem), "origin", None) == str(
        path
    )
    name = path.stem if is_free else f"loaded_{len(sys.modules)}"
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    try:
        loader.exec_module(module)
    except Exception as error:
        raise CompileError(f"cannot load {path}:\n{users_report(error)}") from None
    return vars(module)


def parse_specs(text: str) -> list[ArgSpec]:
    try:
        return list(parse_pipeline(text))
    except ArgSpecParseError as error:
        *_, caret, cause = str(error).splitlines()
        place = f"at character {caret.find('^') + 1}"
        raise CompileError(f"cannot parse '{text}' {place}: {cause.strip()}") from None


def parse_spec(text: str) -> ArgSpec:
    specs = parse_specs(text)
    if len(specs) != 1:
        raise CompileError(f"expected one name, not '{text}'")
    return specs[0]


def instantiate(what: str, table: Mapping[str, Callable[[], type[T]]], spec: ArgSpec) -> T:
    if spec.name not in table:
        hint = "".join(f"; did you mean '{name}'?" for name in get_close_matches(spec.name, table, n=1))
        raise CompileError(f"there is no {what} '{spec.name}'{hint}")
    kind = table[spec.name]()
    try:
        return kind.from_spec(spec)
    except ValueError as error:
        usage = " ".join(options_of(kind))
        hint = f"; it takes {{{usage}}}" if usage else "; it takes none"
        raise CompileError(f"bad options for '{spec.name}': {error}{hint}") from None


def options_of(kind: type[Any]) -> list[str]:
    """Each with its default, as a pipeline spells them."""
    return [
        each.name + ("" if each.default in (MISSING, None) else f"={str(each.default).lower()}")
        for each in fields(kind)
    ]
