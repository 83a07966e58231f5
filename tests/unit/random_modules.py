"""Seeded random modules for the optimizer: arrays and their aliases, loops of blocks, divisions and calls."""

from random_programs import PREDICATES, PRELUDE, StructuredFunction

HEADER = """
"memref.global"() <{sym_name = "table", sym_visibility = "private", type = memref<4xi64>,
                    initial_value = dense<[1, 2, 3, 4]> : tensor<4xi64>}> : () -> ()
func.func private @malloc(i64) -> !llvm.ptr
func.func private @free(!llvm.ptr)
func.func private @poke(%array: memref<4xi64>, %at: index, %value: i64) {
  memref.store %value, %array[%at] : memref<4xi64>
  func.return
}
func.func private @peek(%array: memref<4xi64>, %at: index) -> i64 attributes {hoopl.noinline} {
  %value = memref.load %array[%at] : memref<4xi64>
  func.return %value : i64
}
"""
OPERATIONS = ["addi", "muli", "xori", "subi", "andi", "ori"]


def helper(rng, name, others):
    """`@name(n, a, b)`, which may call itself with n - 1 and those before it. Some use memory."""
    first, second, third = (rng.choice(OPERATIONS) for _ in range(3))
    value = lambda *more: rng.choice(["%n", "%a", "%b", "%one", *more])  # noqa: E731
    effect = rng.choice(
        [
            "",
            "",
            "memref.store %x, %table[%zero_index] : memref<4xi64>",
            f"%y = func.call @{rng.choice(others)}(%one, %x, %b) : (i64, i64, i64) -> i64" * bool(others[0]),
        ]
    )
    after = rng.choice(
        ["", f"%s = arith.{second} %r, {value('%x')} : i64", f"%s = arith.{third} %r, %r : i64"]
    )
    callee = rng.choice([name, name, rng.choice(others) or name])
    mark = rng.choice(["", "attributes {hoopl.noinline}"])
    arguments = f"%m, {value('%x', *['%y'] * ('%y' in effect))}, {value('%b', '%b')}"
    return f"""
func.func private @{name}(%n: i64, %a: i64, %b: i64) -> i64 {mark} {{
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %zero_index = arith.constant 0 : index
  %table = memref.get_global @table : memref<4xi64>
  %old = {rng.choice(["memref.load %table[%zero_index] : memref<4xi64>", "arith.constant 5 : i64"])}
  %done = arith.cmpi sle, %n, %zero : i64
  cf.cond_br %done, ^out({value("%old", "%one")} : i64), ^more
^more:
  %m = arith.subi %n, %one : i64
  %x = arith.{first} {value("%old")}, {value()} : i64
  {effect}
  %r = func.call @{callee}({arguments}) : (i64, i64, i64) -> i64
  {after}
  cf.br ^out({"%s" if after else "%r"} : i64)
^out(%result: i64):
  func.return %result : i64
}}"""


class RichFunction(StructuredFunction):
    """The same as its base, and it may call `@h0` to `@h2`."""

    blocks, arrays, loop_depth = (1, 2), None, 0

    def body(self):
        if self.arrays is None:
            self.make_arrays()
        for _ in range(self.rng.randrange(4)):
            self.rng.choice([self.access, self.access, self.access, self.call, self.divide, self.twice])()
        if not self.depth and self.loop_depth < 2 and self.rng.random() < 0.5:
            self.loop_depth += 1
            self.rng.choice([self.loop, self.loop, self.diamonds, self.chain])()
            self.loop_depth -= 1
        if self.rng.random() < 0.5:
            super().body()

    def make_arrays(self):
        of, rng = "memref<4xi64>", self.rng
        own = [self.emit(f"memref.{rng.choice(['alloca', 'alloc'])}() : {of}") for _ in range(2)]
        self.arrays = [*own, self.emit(f"memref.get_global @table : {of}")]
        self.shared = self.arrays[rng.randrange(3) :]
        size, one = self.number(32), self.number(1)
        self.pointers = [
            self.emit(f"func.call @malloc({size}) : (i64) -> !llvm.ptr"),
            self.emit(f"llvm.alloca {one} x !llvm.array<4 x i64> : (i64) -> !llvm.ptr"),
        ]
        self.is_fixed = rng.random() < 0.3
        for at in range(4):
            for array in self.arrays:
                self.lines.append(
                    f"memref.store {self.value('i64')}, {array}[{self.number(at, 'index')}] : {of}"
                )
            for pointer in self.pointers:
                place = self.offset(pointer, self.number(at))
                self.lines.append(f"llvm.store {self.value('i64')}, {place} : i64, !llvm.ptr")
        if rng.random() < 0.5:
            self.arrays.append(
                self.emit(f"arith.select {self.value('i1')}, {own[1]}, {self.arrays[2]} : {of}")
            )
        if rng.random() < 0.3:
            self.pointers.append(
                self.emit(f"arith.select {self.value('i1')}, {', '.join(self.pointers)} : !llvm.ptr")
            )

    def number(self, value, of="i64"):
        return self.emit(f"arith.constant {value} : {of}")

    def offset(self, pointer, index, of="i64"):
        return self.emit(f"llvm.getelementptr {pointer}[{index}] : (!llvm.ptr, i64) -> !llvm.ptr, {of}")

    def index(self):
        """From 0 to 3."""
        roll = self.rng.random()
        if roll < 0.5 or self.is_fixed:
            return self.number(self.rng.randrange(4))
        low = self.emit(f"arith.andi {self.rng.choice(['%p', self.value('i64')])}, {self.number(1)} : i64")
        return (
            low if roll < 0.7 else self.emit(f"arith.addi {low}, {self.number(self.rng.randrange(3))} : i64")
        )

    def access(self):
        rng, is_load = self.rng, self.rng.random() < 0.55
        if rng.random() < 0.5:
            at = f"{rng.choice(self.arrays)}[{self.emit(f'arith.index_cast {self.index()} : i64 to index')}]"
            if is_load:
                return self.keep(self.emit(f"memref.load {at} : memref<4xi64>", "i64"))
            return self.lines.append(f"memref.store {self.value('i64')}, {at} : memref<4xi64>")
        of, pointer = rng.choice(["i64"] * 5 + ["i8"]), self.offset(rng.choice(self.pointers), self.index())
        pointer = pointer if of == "i64" else self.offset(pointer, self.number(rng.randrange(2)), "i8")
        if is_load:
            return self.keep(self.emit(f"llvm.load {pointer} : !llvm.ptr -> {of}", of), of)
        return self.lines.append(f"llvm.store {self.value(of)}, {pointer} : {of}, !llvm.ptr")

    def keep(self, value, of="i64"):
        if self.rng.random() < 0.7:
            self.observe(of, value)

    def call(self):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.6:
            arguments = (
                f"{self.small()}, {self.value('i64')}, {rng.choice([self.number(2), self.value('i64')])}"
            )
            self.keep(
                self.emit(f"func.call @h{rng.randrange(3)}({arguments}) : (i64, i64, i64) -> i64", "i64")
            )
            return
        place = f"{rng.choice(self.shared)}, {self.emit(f'arith.index_cast {self.index()} : i64 to index')}"
        if roll < 0.8:
            self.lines.append(
                f"func.call @poke({place}, {self.value('i64')}) : (memref<4xi64>, index, i64) -> ()"
            )
        else:
            self.keep(self.emit(f"func.call @peek({place}) : (memref<4xi64>, index) -> i64", "i64"))

    def divide(self):
        """Behind a guard, which `%p = 0` fails."""
        divisor = self.rng.choice(["%p", self.value("i64")])
        name = self.rng.choice(["divsi", "remsi", "remui"])
        is_safe = self.emit(f"arith.cmpi sgt, {divisor}, {self.number(0)} : i64")
        self.lines.append(f"scf.if {is_safe} {{")
        outer, self.pool = self.pool, list(self.pool)
        dividend = self.rng.choice(["%q", self.value("i64")])
        quotient = self.emit(f"arith.{name} {dividend}, {divisor} : i64")
        product = self.emit(f"arith.muli {quotient}, {divisor} : i64")
        self.observe("i64", self.emit(f"arith.subi {dividend}, {product} : i64"))
        self.lines.append("}")
        self.pool = outer

    def twice(self):
        a, b, name = self.value("i64"), self.value("i64"), self.rng.choice(OPERATIONS)
        for pair in (f"{a}, {b}", f"{b}, {a}"):
            self.keep(self.emit(f"arith.{name} {pair} : i64", "i64"))
            self.keep(
                self.emit(f"arith.cmpi {self.rng.choice(['slt', 'sgt', 'uge'])}, {pair} : i64", "i1"), "i1"
            )

    def loop(self):
        """It counts up or down to a small bound, and may leave early."""
        rng, ((counter, _), (total, _), (result, _)) = self.rng, self.names(["i64"] * 3)
        name = f"^l{self.count}"
        bounds = [rng.choice([self.number(rng.randrange(5)), self.small()]) for _ in "ab"]
        predicate, step = rng.choice(
            [("slt", 1), ("sle", 1), ("slt", 2), ("sgt", -1), ("sge", -1), ("ult", 1)]
        )
        self.lines.append(f"cf.br {name}({bounds[0]}, {self.value('i64')} : i64, i64)")
        self.lines.append(f"{name}({counter}: i64, {total}: i64):")
        self.pool += [(total, "i64"), (counter, "i64")]
        more = self.emit(f"arith.cmpi {predicate}, {counter}, {bounds[1]} : i64")
        self.lines += [f"cf.cond_br {more}, {name}a, {name}z({total} : i64)", f"{name}a:"]
        outer, self.pool, is_quiet = self.pool, list(self.pool), rng.random() < 0.3
        if not is_quiet:
            again = self.emit(f"arith.cmpi {rng.choice(PREDICATES)}, {counter}, {bounds[1]} : i64", "i1")
            self.keep(again, "i1")
            self.body()
        if rng.random() < 0.3:
            self.lines += [
                f"cf.cond_br {self.compare()}, {name}z({self.value('i64')} : i64), {name}b",
                f"{name}b:",
            ]
        following = self.emit(f"arith.addi {counter}, {self.number(step)} : i64")
        term = rng.choice(["%q", counter, self.value("i64")])
        added = self.emit(f"arith.{rng.choice(['addi', 'addi', *OPERATIONS])} {total}, {term} : i64")
        self.lines += [f"cf.br {name}({following}, {added} : i64, i64)", f"{name}z({result}: i64):"]
        self.pool = [*outer, (result, "i64")]
        self.keep(rng.choice([counter, result]))

    def chain(self):
        """Tests of one value, of which two may be the same."""
        flag, ((result, _),), outer = self.small(), self.names(["i64"]), self.pool
        name, choices = f"^c{self.count}", [self.value("i64") for _ in range(4)]
        for link, choice in enumerate(choices):
            predicate = self.rng.choice(["eq", "ne"])
            test = self.emit(f"arith.cmpi {predicate}, {flag}, {self.number(self.rng.randrange(4))} : i64")
            edges = [f"{name}({choice} : i64)", f"{name}x{link}"][:: 1 if predicate == "eq" else -1]
            self.lines += [f"cf.cond_br {test}, {', '.join(edges)}", f"{name}x{link}:"]
        self.lines += [f"cf.br {name}({flag} : i64)", f"{name}({result}: i64):"]
        self.pool = [*outer, (result, "i64")]
        self.keep(result)

    def diamonds(self):
        """The first may decide the second."""
        condition = self.compare()
        for _ in range(2):
            ((flag, _), (value, _)), outer = self.names(["i1", "i64"]), self.pool
            name = f"^d{self.count}"
            self.lines.append(f"cf.cond_br {condition}, {name}a, {name}b")
            for arm in "ab":
                self.lines.append(f"{name}{arm}:")
                self.pool = list(outer)
                if self.rng.random() < 0.5:
                    self.access()
                self.lines.append(f"cf.br {name}({self.constant('i1')}, {self.value('i64')} : i1, i64)")
            self.lines.append(f"{name}({flag}: i1, {value}: i64):")
            self.pool = [*outer, (flag, "i1"), (value, "i64")]
            condition = self.rng.choice([flag, condition, self.compare()])
        self.keep(value)


def random_module(rng):
    """Its `@f0(i64, i64) -> i64` starts by setting all the memory that it uses."""
    helpers = [helper(rng, f"h{n}", [f"h{m}" for m in range(n)] or [""]) for n in range(3)]
    return PRELUDE + HEADER + "\n".join([*helpers, *RichFunction(rng, "f0").lines])
