"""`--bisect`: searches over fuel for the rewrite at which a program starts to behave differently."""

import sys
from collections import Counter
from collections.abc import Hashable
from contextlib import redirect_stdout
from difflib import unified_diff
from io import StringIO
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block
from xdsl.utils.exceptions import DiagnosticException

from ..dataflow import DataflowError, limited_fuel, reporting_to, tracing
from ..dataflow.trace import Source, Step
from ..semantics import CompileError
from .driver import Driver
from .judges import Behaviour, by_command, by_running
from .output import write_output
from .transform import apply_pass


class Attempt(NamedTuple):
    module: ModuleOp
    fuel_used: int
    error: DiagnosticException | None


def bisect(driver: Driver) -> int:
    write_output("".join(f"{line}\n" for line in _Search(driver).run()).encode(), driver.options.output_file)
    return 0


class _Search:
    def __init__(self, driver: Driver):
        self.driver = driver
        (self.source,) = driver.parts()
        self.input = driver.read(self.source)
        driver.verify(self.input)
        driver.check_order(self.input)
        self.judge = by_running if driver.options.bisect_command is None else by_command
        self.pass_number = 0

    def run(self) -> list[str]:
        wanted = self.judge(self.driver, self.input, self.driver.is_proc(self.input))
        if not wanted.is_usable:
            raise CompileError(
                f"with no pass at all, the program {wanted.ending}, so there is nothing to compare with"
            )
        print(f"with no passes: {wanted.describe()}", file=sys.stderr)
        limit = self.driver.options.fuel
        whole = self.attempt(self.input.clone(), sys.maxsize if limit is None else limit)
        # A pass that stops with an error has not yet paid for the rewrite that causes it.
        low, high = 0, whole.fuel_used + (whole.error is not None)
        if (bad := self.probe(high, wanted, whole)) == wanted:
            return [f"All {whole.fuel_used} rewrites of the pipeline keep what the program does."]
        if (unfuelled := self.probe(0, wanted)) != wanted:
            return [
                "The program changes at fuel 0, so the cause is a pass that spends no fuel.",
                f"  with no passes: it {wanted.describe(unfuelled)}",
                f"  at fuel 0: it {unfuelled.describe(wanted)}",
            ]
        while high - low > 1:
            middle = (low + high) // 2
            if (seen := self.probe(middle, wanted)) == wanted:
                low = middle
            else:
                high, bad = middle, seen
        return self.explain(high, wanted, bad)

    def attempt(self, module: ModuleOp, amount: int) -> Attempt:
        error = None
        with limited_fuel(amount) as fuel, reporting_to(lambda _: None), redirect_stdout(StringIO()):
            try:
                for number, each in enumerate(self.driver.passes):
                    self.pass_number = number
                    apply_pass(self.driver, each, module)
            except DiagnosticException as raised:
                error = raised
        assert fuel is not None
        return Attempt(module, amount - fuel.remaining, error)

    def probe(self, fuel: int, wanted: Behaviour, attempt: Attempt | None = None) -> Behaviour:
        module, _, error = attempt or self.attempt(self.input.clone(), fuel)
        try:
            if error is not None:
                raise error
            seen = self.judge(self.driver, module, self.driver.is_proc(self.input))
        except DiagnosticException as raised:
            seen = Behaviour(f"does not compile: {raised}", wanted.output)
        print(
            f"fuel {fuel}: {'good' if seen == wanted else f'bad: {seen.describe(wanted)}'}", file=sys.stderr
        )
        return seen

    def explain(self, fuel: int, wanted: Behaviour, bad: Behaviour) -> list[str]:
        (old, before), (new, after) = self.record(fuel - 1), self.record(fuel)
        return [
            f"The program changes at fuel {fuel}.",
            f"  at fuel {fuel - 1}: it {wanted.describe(bad)}",
            f"  at fuel {fuel}: it {bad.describe(wanted)}",
            "",
            f"Rewrites committed at fuel {fuel} and not at {fuel - 1}:",
            *(text for key, text in new.items() if key not in old),
            "",
            *unified_diff(
                before, after, f"before, at fuel {fuel - 1}", f"after, at fuel {fuel}", lineterm=""
            ),
        ]

    def record(self, fuel: int) -> tuple[dict[Hashable, str], list[str]]:
        """The rewrites that are committed with this fuel, and the code that they leave."""
        driver, kept, guessed = self.driver, dict[Hashable, str](), dict[object, str]()

        seen = Counter[Hashable]()

        def listen(tracer: Source, step: Step) -> None:
            if step.kind not in ("keep", "guess", "edit"):
                return
            text = (
                f"  {driver.place(step.op)}: in {tracer.listing.title}\n"
                f"    pass: {driver.passes[self.pass_number].name}, by {step.rewrite}\n"
                f"    op:   {step.subject}"
            ) + f"\n    fact: {step.fact}\n    now:  {step.result}" * (step.kind != "edit")
            if step.kind == "guess":
                guessed[step.op] = text
            else:
                key = self.pass_number, tracer.listing.title, step.rewrite, tracer.site(step), step.result
                seen[key] += 1  # One pass may work on a function many times.
                kept[key, seen[key]] = text

        # Read again, since the places of ops are known for those that the parser made.
        module = driver.read(self.source)
        _name_everything(module)
        with tracing(listen):
            error = self.attempt(module, fuel).error
        if isinstance(error, DataflowError) and error.at in guessed:
            kept[error] = f"{guessed[error.at]}\n    This one is not committed, but stops the pass."
        driver.mlir.emit(driver.context, module, text := StringIO())
        return kept, text.getvalue().rstrip().splitlines()


def _name_everything(module: ModuleOp) -> None:
    """Numbers shift when one op is added, and would fill the difference between two listings."""
    values = (value for op in module.walk() for value in op.results)
    labels = (named for block in module.walk_blocks() for named in (block, *block.args))
    for number, named in enumerate(named for named in (*values, *labels) if named.name_hint is None):
        named.name_hint = f"{'b' if isinstance(named, Block) else 'v'}{number}"
