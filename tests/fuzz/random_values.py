"""The scalar part of a random function: constants, casts and arithmetic that is always defined."""

from contextlib import contextmanager
from itertools import count

BINARY = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
DIVISIONS = ["divsi", "remsi", "divui", "remui", "floordivsi", "ceildivsi", "ceildivui"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_PREDICATES = ["ord", "uno", *(a + b for a in "ou" for b in ("eq", "ne", "lt", "le", "gt", "ge"))]
FLOATS = {"f64": "i64", "f32": "i32"}
NUMBERS = ["0.0", "1.0", "-0.0", "-1.0", "0.5", "3.0", "1.0e30", "-2.5e-20", "16777216.0"]


def width(of):
    return int(of[1:])


class Values:
    """`pool` holds the values that are in scope, with their types. `%sum` is the checksum's cell."""

    def __init__(self, choices, types):
        self.choose, self.types = choices, types
        self.lines, self.numbers, self.pool = [], count(), [("%p", "i64"), ("%q", "i64")]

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

    @contextmanager
    def scope(self, *values):
        outer, self.pool = self.pool, [*self.pool, *values]
        yield
        self.pool = outer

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
        of = self.type()
        (self.compute_float if of in FLOATS else self.compute_integer)(of, self.value(of), self.value(of))

    def compute_float(self, of, a, b):
        binary = self.choose.one_of("addf", "subf", "mulf", "divf", "minimumf", "maximumf")
        unary = self.choose.one_of("arith.negf", "math.sqrt", "math.absf", "math.floor", "math.ceil")
        self.emit(f"{unary} {a} : {of}" if self.choose.chance(30) else f"arith.{binary} {a}, {b} : {of}", of)

    def compute_integer(self, of, a, b):
        kinds = [BINARY, BINARY, BINARY, ["shli", "shrsi", "shrui"], DIVISIONS]
        kind = self.choose.one_of(*kinds) if width(of) > 2 else BINARY
        if kind is DIVISIONS:
            is_safe = self.emit(f"arith.cmpi sgt, {b}, {self.number(0, of)} : {of}")
            other = self.number(self.choose.one_of(2, 3, -3), of)
            b = self.emit(f"arith.select {is_safe}, {b}, {other} : {of}")
        elif kind is not BINARY:
            b = self.emit(f"arith.remui {b}, {self.number(width(of), of)} : {of}")
        self.emit(f"arith.{self.choose.one_of(*kind)} {a}, {b} : {of}", of)

    def count_bits(self):
        of, name = self.integer(), self.choose.one_of("ctpop", "ctlz", "cttz", "absi")
        self.emit(f"math.{name} {self.value(of)} : {of}", of)

    def compute_two_results(self):
        of, name = self.integer(), self.choose.one_of("mului", "mulsi", "addui")
        low, high, is_sum = self.fresh(), self.fresh(), name == "addui"
        operands = f"{self.value(of)}, {self.value(of)}"
        self.lines.append(f"{low}, {high} = arith.{name}_extended {operands} : {of}{', i1' * is_sum}")
        self.pool += [(low, of), (high, "i1" if is_sum else of)]

    def compute_with_flags(self):
        """The flagged op may be poison, and is chosen only where it is not. Its plain twin never is."""
        of, name = self.choose.one_of("i64", "i32", "i8"), self.choose.one_of("addi", "subi", "muli")
        flag, extend = self.choose.one_of(("nsw", "extsi"), ("nuw", "extui"))
        a, b = self.value(of), self.value(of)
        flagged = self.emit(f"arith.{name} {a}, {b} overflow<{flag}> : {of}")
        plain = self.emit(f"arith.{name} {a}, {b} : {of}", of)
        a, b, wide = (self.emit(f"arith.{extend} {each} : {of} to i128") for each in (a, b, plain))
        fits = self.emit(f"arith.cmpi eq, {wide}, {self.emit(f'arith.{name} {a}, {b} : i128')} : i128", "i1")
        self.emit(f"arith.select {fits}, {flagged}, {self.value(of)} : {of}", of)

    def both_ways(self):
        of, name = self.integer(), self.choose.one_of("subi", "addi", "cmpi slt,", "cmpi uge,", "minsi")
        a, b = self.value(of), self.value(of)
        for pair in (f"{a}, {b}", f"{b}, {a}"):
            self.observe(self.emit(f"arith.{name} {pair} : {of}"), "i1" if "," in name else of)

    def select(self):
        of = self.type()
        self.emit(f"arith.select {self.condition()}, {self.value(of)}, {self.value(of)} : {of}", of)
