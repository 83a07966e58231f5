"""Programs in upstream dialects that end, and have no undefined behaviour.

`@fNAME(i64, i64) -> i64` gives a checksum of the values that it has met. Each program has a few integer types
of its own, of any width, beside floats, memory, calls, scf, and graphs that may be irreducible.
"""

from random_control import Control
from random_memory import MALLOC, SHARED
from random_values import BINARY

MARKS = ["", "", "attributes {hoopl.noinline}"]


class Function(Control):
    def __init__(self, choices, types, suffix, callees, statements):
        super().__init__(choices, types, suffix)
        self.callees, self.statements = callees, statements

    def call(self):
        if self.callees:
            name, arguments = self.choose.one_of(*self.callees), f"{self.small()}, {self.value('i64')}"
            self.emit(f"func.call {name}({arguments}) : (i64, i64) -> i64", "i64")

    def body(self):
        kinds = [*[self.compute] * 5, *[self.access] * 6, *[self.overwrite, self.call] * 2]
        kinds += [self.both_ways, self.select, self.condition, self.compare_twice, self.divide_if_safe]
        kinds += [self.count_bits, self.compute_two_results, self.compute_with_flags, self.lend]
        if self.depth < 3:
            kinds += [self.if_, self.if_, self.for_, self.while_, self.index_switch, self.execute_region]
            kinds += [self.counted_loop, self.counted_loop, self.chain, self.diamonds] * self.takes_blocks
            kinds += [self.graph] * 4 * (self.depth == 0)
        while self.statements > 0 and self.choose.chance(65 if self.depth else 97):
            self.statements -= 1
            self.choose.one_of(*kinds)()
            if self.choose.chance(50):
                self.observe()

    def recurse(self, name, result):
        """Calls `name` with a smaller `%p`, as a tail call or not."""
        goes_on = self.compare("%p", self.number(0), "sgt")
        self.lines += [
            f"cf.cond_br {goes_on}, ^deeper, ^out",
            "^out:",
            f"func.return {result} : i64",
            "^deeper:",
        ]
        less = self.emit(f"arith.subi %p, {self.number(1)} : i64")
        inner = self.emit(f"func.call {name}({less}, {result}) : (i64, i64) -> i64")
        if not self.choose.chance(50):
            return inner
        operation = self.choose.one_of(*["addi", "muli"] * 3, *BINARY)
        return self.emit(f"arith.{operation} {inner}, {result} : i64")

    def text(self, name, is_helper):
        mark = self.choose.one_of(*MARKS) * is_helper
        self.lines.append(f"func.func {'private ' * is_helper}{name}(%p: i64, %q: i64) -> i64 {mark} {{")
        self.lines += [f"{each} = memref.alloca() : memref<i64>" for each in ("%sum", "%steps")]
        self.lines += ["%prime = arith.constant 1000003 : i64", "memref.store %q, %sum[] : memref<i64>"]
        self.make_memory()
        self.body()
        if self.callees:  # Or many a helper would never run.
            self.call()
            self.observe(*self.pool[-1])
        is_checked = self.choose.chance(90)  # Otherwise most of the function is dead.
        result = self.emit("memref.load %sum[] : memref<i64>") if is_checked else self.value("i64")
        if is_helper and self.choose.chance(50):
            result = self.recurse(name, result)
        return "\n".join([*self.lines, f"func.return {result} : i64", "}", ""])


def program(choices, name):
    widths = [choices.one_of(32, 8, 16, 128, 1 + choices.below(64), 1 + choices.below(64)) for _ in range(2)]
    types = ["i64", *(f"i{each}" for each in widths), *[choices.one_of("f64", "f32")] * choices.chance(50)]
    text, callees = "", []
    for number in range(choices.one_of(0, 0, 1, 2)):
        helper = Function(choices, types, name, [*callees], statements=1 + choices.below(5))
        callees.append(f"@helper{number}_{name}")
        text += helper.text(callees[-1], is_helper=True)
    main = Function(choices, types, name, callees, statements=4 + choices.below(16))
    text += main.text(f"@f{name}", is_helper=False)
    return MALLOC + SHARED.format(name, choices.one_of(*MARKS), choices.one_of(*MARKS)) + text
