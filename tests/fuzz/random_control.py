"""The control flow of a random function: `scf`, loops and diamonds of blocks, and irreducible graphs."""

from contextlib import contextmanager

from random_memory import Memory
from random_values import BINARY, DIVISIONS, PREDICATES


def typed(pairs):
    """`%a, %b : i8, i1`, or nothing."""
    return f"{', '.join(name for name, _ in pairs)} : {', '.join(of for _, of in pairs)}" * bool(pairs)


def label(name, arguments):
    return name + f"({', '.join(map(': '.join, arguments))})" * bool(arguments) + ":"


class Control(Memory):
    """A subclass has `body()`, which adds some statements."""

    depth, takes_blocks = 0, True

    @contextmanager
    def inside(self, *values, takes_blocks=None):
        outer = self.depth, self.takes_blocks
        self.depth += 1
        self.takes_blocks = self.takes_blocks if takes_blocks is None else takes_blocks
        with self.scope(*values):
            yield
        self.depth, self.takes_blocks = outer

    def some_types(self):
        return [self.type() for _ in range(self.choose.one_of(1, 0, 1, 2, 3))]

    def named(self, types):
        return [(self.fresh(), of) for of in types]

    def initial(self, arguments):
        return [f"{name} = {self.value(of)}" for name, of in arguments]

    @contextmanager
    def structure(self, types, head):
        results = self.named(types)
        self.lines.append(f"{', '.join(name for name, _ in results)} = " * bool(types) + head)
        yield
        self.lines.append("}")
        self.pool += results

    def region(self, types, *arguments, end="scf.yield", first=(), takes_blocks=False):
        with self.inside(*arguments, takes_blocks=takes_blocks):
            self.body()
            self.lines.append(f"{end} {typed([*first, *((self.value(of), of) for of in types)])}")

    def if_(self):
        types = self.some_types()
        with self.structure(types, f"scf.if {self.condition()} {arrow(types)} {{"):
            self.region(types)
            if types or self.choose.chance(50):
                self.lines.append("} else {")
                self.region(types)

    def for_(self):
        types, counter = self.some_types(), self.fresh()
        start, stop, carried = (
            self.small(),
            self.choose.one_of(self.small(), self.number(6)),
            self.named(types),
        )
        head = f"{counter} = {start} to {stop} step {self.number(self.choose.one_of(1, 2))}"
        head += f" iter_args({', '.join(self.initial(carried))}) {arrow(types)}" * bool(types)
        with self.structure(types, f"scf.for {head} : i64 {{"):
            self.region(types, *carried, (counter, "i64"))

    def while_(self):
        inputs, outputs, limit = self.some_types(), self.some_types(), self.small()
        before, after = self.named(["i64", *inputs]), self.named(["i64", *outputs])
        initial = ", ".join([f"{before[0][0]} = {self.small()}", *self.initial(before[1:])])
        signature = f"({', '.join(['i64', *inputs])}) {arrow(['i64', *outputs])}"
        with self.structure(["i64", *outputs], f"scf.while ({initial}) : {signature} {{"):
            goes_on = self.compare(before[0][0], limit, "slt", "sle", "ult")
            self.region(outputs, *before, end=f"scf.condition({goes_on})", first=before[:1])
            self.lines += ["} do {", label("^bb0", after)]
            following = self.emit(f"arith.addi {after[0][0]}, {self.number(1)} : i64")
            self.region(inputs, *after, first=[(following, "i64")])

    def index_switch(self):
        types = self.some_types()
        head = f"scf.index_switch {self.index()} " + f"-> {', '.join(types)}" * bool(types)
        with self.structure(types, f"{head} case 0 {{"):
            for following in ("} case 2 {", "} default {", ""):
                self.region(types)
                self.lines.append(following)

    def execute_region(self):
        types, name = self.some_types(), self.fresh_label()
        with self.structure(types, f"scf.execute_region {arrow(types)} {{"), self.scope():
            if self.choose.chance(50):
                self.lines += [f"cf.cond_br {self.condition()}, {name}a, {name}b", f"{name}a:"]
                self.region(types, takes_blocks=True)
                self.lines.append(f"{name}b:")
            self.region(types, takes_blocks=True)

    def compare(self, a, b, *predicates):
        return self.emit(f"arith.cmpi {self.choose.one_of(*predicates)}, {a}, {b} : i64")

    def compare_twice(self):
        """The second comparison is at the edge of what the first has shown."""
        value, bound = self.choose.one_of("%p", "%q", self.small()), self.number(self.choose.below(4))
        with self.structure([], f"scf.if {self.compare(value, bound, *PREDICATES)} {{"), self.scope():
            self.observe(self.compare(value, bound, *PREDICATES), "i1")

    def divide_if_safe(self):
        dividend, divisor = self.value("i64"), self.choose.one_of("%p", "%q")
        with self.structure([], f"scf.if {self.compare(divisor, self.number(0), 'sgt')} {{"), self.scope():
            name = self.choose.one_of(*DIVISIONS)
            self.observe(self.emit(f"arith.{name} {dividend}, {divisor} : i64"), "i64")

    def fresh_label(self):
        return f"^b{next(self.numbers)}_"

    def counted_loop(self):
        """It counts up or down to a small bound, and may leave early."""
        choose, name, of = self.choose, self.fresh_label(), self.choose.one_of("i64", self.integer())
        counter, total, result = self.fresh(), self.fresh(), self.fresh()
        start, stop = self.small(), choose.one_of(self.small(), self.number(5))
        predicate, step = choose.one_of(
            ("slt", 1), ("sle", 1), ("slt", 2), ("sgt", -1), ("sge", -1), ("ult", 1)
        )
        start, stop = (start, stop) if step > 0 else (stop, start)
        self.lines.append(f"cf.br {name}({start}, {self.value(of)} : i64, {of})")
        self.lines.append(f"{name}({counter}: i64, {total}: {of}):")
        self.pool += [(total, of), (counter, "i64")]
        goes_on = self.compare(counter, stop, predicate)
        self.lines += [f"cf.cond_br {goes_on}, {name}body, {name}out({total} : {of})", f"{name}body:"]
        with self.inside():
            if choose.chance(30):
                self.observe(self.compare(counter, stop, *PREDICATES), "i1")
            self.body()
            if choose.chance(30):
                exit = f"{name}out({self.value(of)} : {of})"
                self.lines += [f"cf.cond_br {self.condition()}, {exit}, {name}on", f"{name}on:"]
            following = self.emit(f"arith.addi {counter}, {self.number(step)} : i64")
            added = self.emit(
                f"arith.{choose.one_of(*['addi'] * 5, *BINARY)} {total}, {self.value(of)} : {of}"
            )
        self.lines += [f"cf.br {name}({following}, {added} : i64, {of})", f"{name}out({result}: {of}):"]
        self.pool.append((result, of))

    def chain(self):
        """Tests of one value, of which two may be the same."""
        tested, name, of, result = self.small(), self.fresh_label(), self.type(), self.fresh()
        *values, last = (self.value(of) for _ in range(3 + self.choose.below(3)))
        for link, value in enumerate(values):
            edges = [f"{name}({value} : {of})", f"{name}{link}"]
            predicate, edges = self.choose.one_of(("eq", edges), ("ne", edges[::-1]))
            test = self.compare(tested, self.number(self.choose.below(4)), predicate)
            self.lines += [f"cf.cond_br {test}, {', '.join(edges)}", f"{name}{link}:"]
        self.lines += [f"cf.br {name}({last} : {of})", f"{name}({result}: {of}):"]
        self.pool.append((result, of))

    def diamonds(self):
        """The first may decide the second."""
        condition = self.condition()
        for _ in range(2):
            name, arguments = self.fresh_label(), self.named(["i1", self.type()])
            self.lines.append(f"cf.cond_br {condition}, {name}a, {name}b")
            for arm in "ab":
                self.lines.append(f"{name}{arm}:")
                with self.scope():
                    if self.choose.chance(40):
                        self.choose.one_of(self.access, self.compute)()
                    values = [(self.constant("i1"), "i1"), (self.value(of := arguments[1][1]), of)]
                    self.lines.append(f"cf.br {name}({typed(values)})")
            self.lines.append(label(name, arguments))
            self.pool += arguments
            condition = self.choose.one_of(arguments[0][0], condition)

    def graph(self):
        """Blocks that jump to one another in any way, for some steps. All are reached, as MLIR needs."""
        choose, stem = self.choose, self.fresh_label()
        blocks = [[self.type() for _ in range(choose.below(3))] for _ in range(2 + choose.below(3))]

        def edge(number=None):
            types = blocks[number := choose.below(len(blocks)) if number is None else number]
            return f"{stem}{number}" + f"({typed([(self.value(of), of) for of in types])})" * bool(types)

        def leave():
            if choose.chance(30):
                of, values = choose.one_of("i64", "i32", "i8"), range(choose.below(2), 2 + choose.below(3))
                cases = "".join(f",\n{value}: {edge()}" for value in values)
                self.lines.append(f"cf.switch {self.small(of)} : {of}, [\ndefault: {edge()}{cases}\n]")
            elif choose.chance(70):
                self.lines.append(f"cf.cond_br {self.condition()}, {edge()}, {edge()}")
            else:
                self.lines.append(f"cf.br {edge()}")

        self.lines.append(f"memref.store {self.number(2 + choose.below(6))}, %steps[] : memref<i64>")
        self.lines += [f"cf.cond_br {self.condition()}, {edge(0)}, {stem}start", f"{stem}start:"]
        with self.scope():
            leave()
        for number, types in enumerate(blocks[:-1]):
            self.lines.append(label(name := f"{stem}{number}", arguments := self.named(types)))
            with self.inside(*arguments):
                self.body()
                steps = self.emit("memref.load %steps[] : memref<i64>")
                left = self.emit(f"arith.subi {steps}, {self.number(1)} : i64")
                self.lines.append(f"memref.store {left}, %steps[] : memref<i64>")
                goes_on = self.compare(left, self.number(0), "sgt")
                self.lines += [f"cf.cond_br {goes_on}, {name}on, {edge(number + 1)}", f"{name}on:"]
                leave()
        self.lines.append(label(f"{stem}{len(blocks) - 1}", arguments := self.named(blocks[-1])))
        self.pool += arguments


def arrow(types):
    return f"-> ({', '.join(types)})" * bool(types)
