"""Programs in upstream dialects that end, and have no undefined behaviour.

`@fNAME(i64, i64) -> i64` gives a checksum of the values that it has met. Each program has a few integer types
of its own, of any width, beside floats, variables, arrays, calls, scf, and graphs that may be irreducible.
"""

from contextlib import contextmanager
from itertools import count

BINARY = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
DIVISIONS = ["divsi", "remsi", "divui", "remui", "floordivsi"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_PREDICATES = [
    "oeq",
    "one",
    "olt",
    "ole",
    "ogt",
    "oge",
    "ord",
    "ueq",
    "une",
    "ult",
    "ule",
    "ugt",
    "uge",
    "uno",
]
FLOATS = {"f64": "i64", "f32": "i32"}
NUMBERS = ["0.0", "1.0", "-0.0", "-1.0", "0.5", "3.0", "1.0e30", "-2.5e-20", "16777216.0"]


def width(of):
    return int(of[1:])


class Function:
    def __init__(self, choices, types, table, callees):
        self.choose, self.types, self.table, self.callees = choices, types, table, callees
        self.lines, self.numbers, self.pool = [], count(), [("%p", "i64"), ("%q", "i64")]
        self.statements, self.depth, self.cells = 4 + choices.below(14), 0, []

    def fresh(self):
        return f"%v{next(self.numbers)}"

    def emit(self, text, of=None):
        self.lines.append(f"{(name := self.fresh())} = {text}")
        self.pool += [(name, of)] * bool(of)
        return name

    def number(self, value, of="i64"):
        return self.emit(
            f"arith.constant {('false', 'true')[value & 1] if of == 'i1' else f'{value} : {of}'}"
        )

    def constant(self, of):
        if of in FLOATS:
            return self.number(self.choose.one_of(*NUMBERS), of)
        half = 1 << width(of) - 1
        value = self.choose.one_of(0, 1, 2, -1, 3, 4, 7, -2, -half, half - 1, self.choose.below(2 * half))
        return self.number((value + half) % (2 * half) - half, of)

    def type(self):
        return self.choose.one_of(*self.types)

    def integer(self):
        return self.choose.one_of(*(of for of in self.types if of not in FLOATS))

    def value(self, of):
        """Recent ones are likelier, so that ops feed one another."""
        known = [name for name, each in reversed(self.pool) if each == of]
        if not self.choose.chance(75):
            return self.constant(of)
        if not known or self.choose.chance(10):
            return self.cast(*self.choose.one_of(*self.pool), of)
        return self.choose.one_of(*known[: self.choose.one_of(1, 3, 20)])

    def cast(self, value, source, of):
        if source == of:
            return value
        if source in FLOATS and of in FLOATS:
            return self.emit(f"arith.{'extf' if of == 'f64' else 'truncf'} {value} : {source} to {of}", of)
        if source in FLOATS:  # No NaN gets through, whose bits may differ, and nothing too large.
            limit = self.number("1.0e6", source)
            size = self.emit(f"math.absf {value} : {source}")
            fits = self.emit(f"arith.cmpf olt, {size}, {limit} : {source}")
            safe = self.emit(f"arith.select {fits}, {value}, {limit} : {source}")
            return self.cast(self.emit(f"arith.fptosi {safe} : {source} to i32"), "i32", of)
        if of in FLOATS:
            small = self.cast(value, source, "i64") if width(source) > 64 else value
            source = "i64" if width(source) > 64 else source
            return self.emit(f"arith.{self.choose.one_of('sitofp', 'uitofp')} {small} : {source} to {of}", of)
        name = "trunci" if width(of) < width(source) else self.choose.one_of("extsi", "extui")
        return self.emit(f"arith.{name} {value} : {source} to {of}", of)

    def condition(self):
        of = self.type()
        if self.choose.chance(20):
            return self.value("i1")
        name, predicates = ("cmpf", FLOAT_PREDICATES) if of in FLOATS else ("cmpi", PREDICATES)
        return self.emit(
            f"arith.{name} {self.choose.one_of(*predicates)}, {self.value(of)}, {self.value(of)} : {of}", "i1"
        )

    def small(self, of="i64"):
        """From 0 to 3."""
        if self.choose.chance(50):
            return self.emit(f"arith.andi {self.value(of)}, {self.number(3, of)} : {of}")
        return self.number(self.choose.below(4), of)

    def index(self):
        return self.emit(f"arith.index_cast {self.small()} : i64 to index")

    def observe(self, value=None, of=None):
        value, of = self.choose.one_of(*self.pool[::-1][:4]) if value is None else (value, of)
        if of in FLOATS:
            is_nan = self.emit(f"arith.cmpf uno, {value}, {value} : {of}")
            number = self.emit(f"arith.select {is_nan}, {self.number('7.0', of)}, {value} : {of}")
            value, of = self.emit(f"arith.bitcast {number} : {of} to {FLOATS[of]}"), FLOATS[of]
        old = self.emit("memref.load %sum[] : memref<i64>")
        mixed = self.emit(f"arith.muli {old}, %prime : i64")
        total = self.emit(f"arith.addi {mixed}, {self.cast(value, of, 'i64')} : i64")
        self.lines.append(f"memref.store {total}, %sum[] : memref<i64>")

    def compute(self):
        of, choose = self.type(), self.choose
        a, b = self.value(of), self.value(of)
        if of in FLOATS:
            name = choose.one_of("addf", "subf", "mulf", "divf", "minimumf", "maximumf")
            return self.emit(
                choose.one_of(*[f"arith.{name} {a}, {b}"] * 4, f"arith.negf {a}", f"math.sqrt {a}")
                + f" : {of}",
                of,
            )
        kind = (
            choose.one_of(BINARY, BINARY, BINARY, ["shli", "shrsi", "shrui"], DIVISIONS)
            if width(of) > 2
            else BINARY
        )
        if kind is DIVISIONS:
            is_safe = self.emit(f"arith.cmpi sgt, {b}, {self.number(0, of)} : {of}")
            b = self.emit(f"arith.select {is_safe}, {b}, {self.number(choose.one_of(2, 3, -3), of)} : {of}")
        elif kind is not BINARY:
            b = self.emit(f"arith.remui {b}, {self.number(width(of), of)} : {of}")
        return self.emit(f"arith.{choose.one_of(*kind)} {a}, {b} : {of}", of)

    def both_ways(self):
        of, name = self.integer(), self.choose.one_of("subi", "addi", "cmpi slt,", "cmpi uge,", "minsi")
        a, b = self.value(of), self.value(of)
        for pair in (f"{a}, {b}", f"{b}, {a}"):
            self.observe(self.emit(f"arith.{name} {pair} : {of}"), "i1" if "," in name else of)

    def select(self):
        of = self.type()
        self.emit(f"arith.select {self.condition()}, {self.value(of)}, {self.value(of)} : {of}", of)

    def access(self):
        cell, of, is_array = self.choose.one_of(*self.cells)
        place = f"{cell}[{self.index() if is_array else ''}] : memref<{'4x' * is_array}{of}>"
        if self.choose.chance(50):
            self.lines.append(f"memref.store {self.value(of)}, {place}")
        else:
            self.emit(f"memref.load {place}", of)

    def overwrite(self):
        """Reads an element again after a store that may be to the same one, in a loop or not."""
        cell, of, _ = self.choose.one_of(*(each for each in self.cells if each[2]))
        read, written = (f"{cell}[{self.index()}] : memref<4x{of}>" for _ in range(2))
        if loops := self.choose.chance(50):
            bounds = f"{self.number(0)} to {self.number(2)} step {self.number(1)}"
            self.lines.append(f"scf.for {self.fresh()} = {bounds} : i64 {{")
        with self.inside():
            self.observe(self.emit(f"memref.load {read}"), of)
            self.lines.append(f"memref.store {self.value(of)}, {written}")
            self.observe(self.emit(f"memref.load {read}"), of)
        self.lines += ["}"] * loops

    def compare_twice(self):
        """The second comparison is at the edge of what the first has shown."""
        value, bound = self.choose.one_of("%p", "%q", self.small()), self.number(self.choose.below(4))
        first, second = (
            f"arith.cmpi {self.choose.one_of(*PREDICATES)}, {value}, {bound} : i64" for _ in "12"
        )
        self.lines.append(f"scf.if {self.emit(first)} {{")
        with self.inside():
            self.observe(self.emit(second), "i1")
        self.lines.append("}")

    def call(self):
        if self.callees:
            name, arguments = self.choose.one_of(*self.callees), f"{self.small()}, {self.value('i64')}"
            self.emit(f"func.call {name}({arguments}) : (i64, i64) -> i64", "i64")

    def divide_if_safe(self):
        dividend, divisor = self.value("i64"), self.choose.one_of("%p", "%q")
        self.lines.append(f"scf.if {self.emit(f'arith.cmpi sgt, {divisor}, {self.number(0)} : i64')} {{")
        with self.inside():
            self.observe(
                self.emit(f"arith.{self.choose.one_of(*DIVISIONS)} {dividend}, {divisor} : i64"), "i64"
            )
        self.lines.append("}")

    @contextmanager
    def inside(self, *values):
        outer, self.pool = self.pool, [*self.pool, *values]
        self.depth += 1
        yield
        self.pool, self.depth = outer, self.depth - 1

    def region(self, of, *values):
        with self.inside(*values):
            self.body()
            self.lines.append(f"scf.yield {self.value(of)} : {of}")

    def if_(self):
        of, name = self.type(), self.fresh()
        self.lines.append(f"{name} = scf.if {self.condition()} -> ({of}) {{")
        self.region(of)
        self.lines.append("} else {")
        self.region(of)
        self.close(name, of)

    def close(self, name, of):
        self.lines.append("}")
        self.pool.append((name, of))

    def for_(self):
        of, name, counter, carried = self.type(), self.fresh(), self.fresh(), self.fresh()
        start, stop = self.small(), self.choose.one_of(self.small(), self.number(6))
        head = f"{counter} = {start} to {stop} step {self.number(self.choose.one_of(1, 2))}"
        self.lines.append(
            f"{name} = scf.for {head} iter_args({carried} = {self.value(of)}) -> ({of}) : i64 {{"
        )
        self.region(of, (carried, of), (counter, "i64"))
        self.close(name, of)

    def while_(self):
        name, before, after, limit = self.fresh(), self.fresh(), self.fresh(), self.small()
        self.lines.append(f"{name} = scf.while ({before} = {self.small()}) : (i64) -> i64 {{")
        goes_on = self.emit(f"arith.cmpi {self.choose.one_of('slt', 'sle', 'ult')}, {before}, {limit} : i64")
        self.lines += [f"scf.condition({goes_on}) {before} : i64", "} do {", f"^bb0({after}: i64):"]
        with self.inside((after, "i64")):
            self.body()
            self.lines.append(f"scf.yield {self.emit(f'arith.addi {after}, {self.number(1)} : i64')} : i64")
        self.close(name, "i64")

    def graph(self):
        """Blocks that jump to one another in any way, for some steps. All are reached, as MLIR needs."""
        choose, stem = self.choose, f"^g{next(self.numbers)}_"
        blocks = [[self.type() for _ in range(choose.below(3))] for _ in range(2 + choose.below(3))]

        def edge(number=None):
            types = blocks[number := choose.below(len(blocks)) if number is None else number]
            values = ", ".join(map(self.value, types))
            return f"{stem}{number}" + f"({values} : {', '.join(types)})" * bool(types)

        def leave():
            if choose.chance(30):
                of = choose.one_of("i64", "i32", "i8")
                cases = "".join(
                    f",\n{value}: {edge()}" for value in range(choose.below(2), 2 + choose.below(3))
                )
                self.lines.append(f"cf.switch {self.small(of)} : {of}, [\ndefault: {edge()}{cases}\n]")
            else:
                self.lines.append(
                    f"cf.cond_br {self.condition()}, {edge()}, {edge()}"
                    if choose.chance(70)
                    else f"cf.br {edge()}"
                )

        self.lines.append(f"memref.store {self.number(2 + choose.below(6))}, %steps[] : memref<i64>")
        self.lines += [f"cf.cond_br {self.condition()}, {edge(0)}, {stem}start", f"{stem}start:"]
        with self.inside():
            leave()
        for number, types in enumerate(blocks):
            arguments = [(self.fresh(), of) for of in types]
            self.lines.append(
                f"{stem}{number}({', '.join(': '.join(each) for each in arguments)}):".replace("()", "")
            )
            if number == len(blocks) - 1:
                self.pool += arguments
                return
            with self.inside(*arguments):
                self.body()
                left = self.emit(
                    f"arith.subi {self.emit('memref.load %steps[] : memref<i64>')}, {self.number(1)} : i64"
                )
                self.lines.append(f"memref.store {left}, %steps[] : memref<i64>")
                goes_on = self.emit(f"arith.cmpi sgt, {left}, {self.number(0)} : i64")
                self.lines += [
                    f"cf.cond_br {goes_on}, {stem}{number}on, {edge(number + 1)}",
                    f"{stem}{number}on:",
                ]
                leave()

    def body(self):
        simple = [
            *[self.compute] * 4,
            *[self.access] * 4,
            self.both_ways,
            self.overwrite,
            self.compare_twice,
            self.select,
            self.condition,
            self.call,
        ]
        nested = [self.if_, self.for_, self.while_, self.divide_if_safe] * (self.depth < 2) + [
            self.graph
        ] * 3 * (not self.depth)
        while self.statements > 0 and self.choose.chance(70 if self.depth else 97):
            self.statements -= 1
            self.choose.one_of(*simple, *nested)()
            if self.choose.chance(50):
                self.observe()

    def text(self, head, name=None):
        """With its `name`, it calls itself with a smaller `%p`."""
        self.lines += [f"{head}(%p: i64, %q: i64) -> i64 {{", "%prime = arith.constant 1000003 : i64"]
        self.lines += [f"{each} = memref.alloca() : memref<i64>" for each in ("%sum", "%steps")]
        self.lines.append("memref.store %q, %sum[] : memref<i64>")
        self.cells.append((self.emit(f"memref.get_global {self.table} : memref<4xi64>"), "i64", True))
        for _ in range(self.choose.below(4)):
            of, is_array = self.type(), self.choose.chance(25)
            cell = self.emit(f"memref.alloca() : memref<{'4x' * is_array}{of}>")
            value = self.value(of)
            for place in [self.number(each, "index") for each in range(4)] if is_array else [""]:
                self.lines.append(f"memref.store {value}, {cell}[{place}] : memref<{'4x' * is_array}{of}>")
            self.cells.append((cell, of, is_array))
        self.body()
        result = (
            self.emit("memref.load %sum[] : memref<i64>") if self.choose.chance(90) else self.value("i64")
        )
        if name is not None:
            goes_on = self.emit(f"arith.cmpi sgt, %p, {self.number(0)} : i64")
            self.lines += [
                f"cf.cond_br {goes_on}, ^deeper, ^out",
                "^out:",
                f"func.return {result} : i64",
                "^deeper:",
            ]
            less = self.emit(f"arith.subi %p, {self.number(1)} : i64")
            inner = self.emit(f"func.call {name}({less}, {result}) : (i64, i64) -> i64")
            result = (
                self.emit(f"arith.{self.choose.one_of(*BINARY)} {inner}, {result} : i64")
                if self.choose.chance(50)
                else inner
            )
        return "\n".join([*self.lines, f"func.return {result} : i64", "}", ""])


def program(choices, name):
    widths = [choices.one_of(32, 8, 16, 128, 1 + choices.below(64), 1 + choices.below(64)) for _ in range(2)]
    types = ["i64", *(f"i{each}" for each in widths), *[choices.one_of("f64", "f32")] * choices.chance(50)]
    table, callees = f"@table{name}", []
    text = f'memref.global "private" {table} : memref<4xi64> = dense<[1, 2, 3, 4]>\n'
    for number in range(choices.one_of(0, 0, 1, 2)):
        callee, function = f"@helper{number}_{name}", Function(choices, types, table, [*callees])
        function.statements //= 3
        text += function.text(f"func.func private {callee}", callee if choices.chance(40) else None)
        callees.append(callee)
    return text + Function(choices, types, table, callees).text(f"func.func @f{name}")
