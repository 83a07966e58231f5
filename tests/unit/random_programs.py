"""Seeded random programs that end and have no undefined behaviour. Their graphs may be irreducible."""

TYPES = ["i1", "i8", "i64"]
BINARY = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxui"]
PREDICATES = ["eq", "eq", "ne", "ne", "slt", "sge", "ult"]
PRELUDE = """
func.func private @bump(%cell: memref<i64>) {
  %old = memref.load %cell[] : memref<i64>
  %one = arith.constant 1 : i64
  %new = arith.addi %old, %one : i64
  memref.store %new, %cell[] : memref<i64>
  func.return
}
"""


class RandomFunction:
    """`@name(i64, i64) -> i64` in upstream dialects. It returns a checksum of what it met on its way."""

    blocks = 2, 9

    def __init__(self, rng, name):
        self.rng, self.lines, self.count = rng, [], 0
        count = rng.randint(*self.blocks)
        self.arguments = [
            [rng.choice(TYPES) for _ in range(rng.choice([0, 0, 1, 2, 3]))] for _ in range(count)
        ]
        self.cells = [(f"%v{index}", rng.choice(TYPES), rng.random() < 0.3) for index in range(4)]
        self.lines.append(f"func.func @{name}(%p: i64, %q: i64) -> i64 {{")
        self.pool = [("%p", "i64"), ("%q", "i64")]
        one = self.emit("arith.constant 1 : i64")
        for cell, of, is_llvm in [*self.cells, ("%sum", "i64", False), ("%steps", "i64", False)]:
            llvm = f"llvm.alloca {one} x {of} : (i64) -> !llvm.ptr"
            self.lines.append(f"{cell} = {llvm if is_llvm else f'memref.alloca() : memref<{of}>'}")
            self.store((cell, of, is_llvm), self.constant(of) if cell == "%steps" else self.value(of))
        self.body()
        self.lines.append(f"cf.br {self.edge(0)}")
        outer = self.pool
        for index in range(count):
            self.block(index, outer)
        self.lines += [
            "^out:",
            "%result = memref.load %sum[] : memref<i64>",
            "func.return %result : i64",
            "}",
        ]

    def emit(self, text, of=None):
        self.count += 1
        self.lines.append(f"%{self.count} = {text}")
        if of:
            self.pool.append((f"%{self.count}", of))
        return f"%{self.count}"

    def constant(self, of):
        return self.emit(f"arith.constant {self.rng.randrange(2 if of == 'i1' else 4)} : {of}", of)

    def value(self, of):
        known = [name for name, other in self.pool if other == of]
        return self.rng.choice(known[-6:]) if known and self.rng.random() < 0.75 else self.constant(of)

    def store(self, cell, value):
        name, of, is_llvm = cell
        llvm = f"llvm.store {value}, {name} : {of}, !llvm.ptr"
        self.lines.append(llvm if is_llvm else f"memref.store {value}, {name}[] : memref<{of}>")

    def load(self, cell):
        name, of, is_llvm = cell
        return self.emit(
            f"llvm.load {name} : !llvm.ptr -> {of}" if is_llvm else f"memref.load {name}[] : memref<{of}>", of
        )

    def observe(self, of, value=None):
        value = value or self.value(of)
        value = value if of == "i64" else self.emit(f"arith.extui {value} : {of} to i64")
        old, factor = self.emit("memref.load %sum[] : memref<i64>"), self.emit("arith.constant 31 : i64")
        scaled = self.emit(f"arith.muli {old}, {factor} : i64")
        self.store(("%sum", "i64", False), self.emit(f"arith.addi {scaled}, {value} : i64"))

    def compare(self):
        of = self.rng.choice(TYPES)
        return self.emit(
            f"arith.cmpi {self.rng.choice(PREDICATES)}, {self.value(of)}, {self.value(of)} : {of}", "i1"
        )

    def body(self):
        rng = self.rng
        for _ in range(rng.randrange(7)):
            of, cell, roll = rng.choice(TYPES), rng.choice(self.cells), rng.random()
            if roll < 0.25:
                self.load(cell)
            elif roll < 0.45:
                self.store(cell, self.value(cell[1]))
            elif roll < 0.65:
                self.emit(f"arith.{rng.choice(BINARY)} {self.value(of)}, {self.value(of)} : {of}", of)
            elif roll < 0.7:
                self.emit(f"arith.select {self.value('i1')}, {self.value(of)}, {self.value(of)} : {of}", of)
            elif roll < 0.75 and cell[1:] == ("i64", False):
                self.lines.append(f"func.call @bump({cell[0]}) : (memref<i64>) -> ()")
            else:
                self.observe(of)

    def edge(self, target):
        types = self.arguments[target]
        values = ", ".join([self.value(of) for of in types])
        return f"^b{target}({values} : {', '.join(types)})" if types else f"^b{target}"

    def block(self, index, outer):
        rng = self.rng
        arguments = [(f"%a{index}x{at}", of) for at, of in enumerate(self.arguments[index])]
        self.lines.append(f"^b{index}({', '.join(f'{name}: {of}' for name, of in arguments)}):")
        self.pool = [*outer, *arguments]
        steps = self.emit("memref.load %steps[] : memref<i64>")
        steps = self.emit(f"arith.addi {steps}, {self.emit('arith.constant 1 : i64')} : i64")
        self.store(("%steps", "i64", False), steps)
        goes_on = self.emit(f"arith.cmpi slt, {steps}, {self.emit('arith.constant 30 : i64')} : i64")
        self.lines += [f"cf.cond_br {goes_on}, ^in{index}, ^out", f"^in{index}:"]
        # A branch inside the block, so that values of the first half are used where it has taught something.
        self.body()
        condition = self.compare() if rng.random() < 0.7 else self.value("i1")
        self.lines.append(f"cf.cond_br {condition}, ^yes{index}, ^no{index}")
        before = self.pool
        for arm in ("yes", "no"):
            self.lines.append(f"^{arm}{index}:")
            self.pool = list(before)
            self.body()
            self.terminate()

    def terminate(self):
        rng = self.rng
        roll, edges = rng.random(), [self.edge(rng.randrange(len(self.arguments))) for _ in range(3)]
        if roll < 0.4:
            self.lines.append(f"cf.br {edges[0]}")
        elif roll < 0.8:
            self.lines.append(f"cf.cond_br {self.value('i1')}, {edges[0]}, {edges[1]}")
        else:
            self.lines.append(
                f"cf.switch {self.value('i8')} : i8, [default: {edges[0]}, 0: {edges[1]}, 2: {edges[2]}]"
            )


def arrow(types):
    return f"-> ({', '.join(types)})" if types else ""


class StructuredFunction(RandomFunction):
    """The same, with `scf` nested in its blocks."""

    blocks, depth = (1, 2), 0

    def body(self):
        super().body()
        if self.depth < 3 and self.rng.random() < (0.5, 0.6, 0.4)[self.depth]:
            self.depth += 1
            types = [self.rng.choice(TYPES) for _ in range(self.rng.randrange(4))]
            self.rng.choice([self.if_, self.if_, self.for_, self.while_, self.switch, self.execute])(types)
            self.depth -= 1
            super().body()

    def names(self, types):
        self.count += 1
        return [(f"%s{self.count}x{at}", of) for at, of in enumerate(types)]

    def open(self, types, text):
        results = self.names(types)
        self.lines.append(f"{', '.join(name for name, _ in results)}{' = ' * bool(types)}{text}")
        return results

    def region(self, types, arguments=(), end="scf.yield", first=()):
        outer, self.pool = self.pool, [*self.pool, *arguments]
        if self.rng.random() < 0.85:
            self.body()
        values = [*first, *((self.value(of), of) for of in types)]
        listed = f"{', '.join(name for name, _ in values)} : {', '.join(of for _, of in values)}"
        self.lines.append(f"{end} {listed if values else ''}")
        self.pool = outer

    def if_(self, types):
        condition = self.compare() if self.rng.random() < 0.6 else self.value("i1")
        results = self.open(types, f"scf.if {condition} {arrow(types)} {{")
        self.region(types)
        if types or self.rng.random() < 0.5:
            self.lines.append("} else {")
            self.region(types)
        self.lines.append("}")
        self.pool += results

    def small(self):
        return self.emit(f"arith.andi {self.value('i64')}, {self.emit('arith.constant 3 : i64')} : i64")

    def for_(self, types):
        start, stop = self.small(), self.small()
        step = self.emit(f"arith.constant {self.rng.choice([1, 1, 2])} : i64")
        counter, *carried = self.names(["i64", *types])
        pairs = ", ".join([f"{name} = {self.value(of)}" for name, of in carried])
        header = f"iter_args({pairs}) -> ({', '.join(types)})" * bool(types)
        results = self.open(types, f"scf.for {counter[0]} = {start} to {stop} step {step} {header} : i64 {{")
        self.region(types, [counter, *carried])
        self.lines.append("}")
        self.pool += results

    def while_(self, types):
        inputs = [self.rng.choice(TYPES) for _ in range(self.rng.randrange(3))]
        (trip, _), *before = self.names(["i64", *inputs])
        start = self.emit("arith.constant 0 : i64")
        limit = self.small()
        one = self.emit("arith.constant 1 : i64")
        pairs = ", ".join([f"{trip} = {start}", *(f"{name} = {self.value(of)}" for name, of in before)])
        signature = f"({', '.join(['i64', *inputs])}) -> ({', '.join(['i64', *types])})"
        results = self.open(["i64", *types], f"scf.while ({pairs}) : {signature} {{")
        more = self.emit(f"arith.cmpi slt, {trip}, {limit} : i64")
        self.region(types, [(trip, "i64"), *before], f"scf.condition({more})", [(trip, "i64")])
        after = self.names(["i64", *types])
        self.lines += ["} do {", f"^bb0({', '.join(f'{name}: {of}' for name, of in after)}):"]
        following = self.emit(f"arith.addi {after[0][0]}, {one} : i64")
        self.region(inputs, after, first=[(following, "i64")])
        self.lines.append("}")
        self.pool += results

    def switch(self, types):
        selector = self.emit(f"arith.index_cast {self.small()} : i64 to index")
        results = self.open(types, f"scf.index_switch {selector} {'-> ' * bool(types)}{', '.join(types)}")
        for case in ("case 0", "case 2", "default"):
            self.lines.append(f"{case} {{")
            self.region(types)
            self.lines.append("}")
        self.pool += results

    def execute(self, types):
        condition = self.value("i1")
        results = self.open(types, f"scf.execute_region {arrow(types)} {{")
        if self.rng.random() < 0.7:
            ((argument, of),), label = self.names(["i8"]), f"^e{self.count}"
            passed = self.emit("arith.constant 1 : i8")
            self.lines += [
                f"cf.cond_br {condition}, {label}a({passed} : i8), {label}b",
                f"{label}a({argument}: i8):",
            ]
            self.region(types, [(argument, of)])
            self.lines.append(f"{label}b:")
        self.region(types)
        self.lines.append("}")
        self.pool += results


def random_mlir(rng, functions, kind=RandomFunction):
    """A module with `@f0`, `@f1` and so on."""
    return PRELUDE + "\n".join(line for n in range(functions) for line in kind(rng, f"f{n}").lines)


def random_proc(rng):
    """A program whose `main(p, q)` may also divide by zero or go outside the memory."""

    def integer(depth=2):
        roll = rng.random()
        if not depth or roll < 0.5:
            return rng.choice(["x", "y", "z", "p", "q", "0", "1", "2", "-3"])
        if roll < 0.55:
            return f"m[{rng.choice(['0', '1', '2', integer(0)])}]"
        operator = rng.choice("++--**/")
        right = "7" if operator == "/" and roll < 0.9 else integer(depth - 1)
        return f"({integer(depth - 1)} {operator} {right})"

    def boolean():
        comparison = f"({integer(1)} {rng.choice(['=', '=', '/=', '<', '>='])} {integer(1)})"
        return rng.choice(["b", "c", "True", "(b = c)", "(b /= False)", comparison, comparison, comparison])

    def statement():
        assignment = f"{rng.choice('xyzp')} = {integer()}"
        store = f"m[{rng.randrange(3)}] = {integer()}"
        return rng.choice([assignment, assignment, assignment, f"{rng.choice('bc')} = {boolean()}", store])

    def terminator(a, b):
        branch = f"if {boolean()} then goto L{a} else goto L{b}"
        calls = f"({rng.choice('xyp')}, {rng.choice('bc')}) = g({integer()}, {boolean()}) goto L{a}"
        return rng.choice([f"goto L{a}", branch, branch, branch, calls, f"ret ({integer()}, {boolean()}, y)"])

    count = rng.randint(1, 6)
    lines = ["main(p, q) {"]
    for index in range(count):
        lines += [f"L{index}:", "n = n + 1", f"if n < 20 then goto B{index} else goto Out", f"B{index}:"]
        lines += [
            *(statement() for _ in range(rng.randrange(4))),
            terminator(*rng.choices(range(count), k=2)),
        ]
    lines += ["Out: ret (x + m[1], b, z)", "}", "g(x, b) { L: m[2] = x + m[2] ret (m[2], b = False) }"]
    return "\n".join(lines)
