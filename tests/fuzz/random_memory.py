"""The memory of a random function: cells, arrays, pointers, and the ways in which they alias."""

from random_values import Values

ARRAY = "memref<4xi64>"
MALLOC = "func.func private @malloc(i64) -> !llvm.ptr\n"
SHARED = """memref.global "private" @table{0} : memref<4xi64> = dense<[1, 2, 3, 4]>
func.func private @poke{0}(%array: memref<4xi64>, %at: index, %value: i64) -> i64 {1} {{
%old = memref.load %array[%at] : memref<4xi64>
memref.store %value, %array[%at] : memref<4xi64>
func.return %old : i64
}}
func.func private @peek{0}(%array: memref<4xi64>, %at: index, %value: i64) -> i64 {2} {{
%old = memref.load %array[%at] : memref<4xi64>
func.return %old : i64
}}
"""


class Memory(Values):
    """Every cell is set where it is made. A pointer has room for four `i64`."""

    def __init__(self, choices, types, suffix):
        """`suffix` ends the names of the program's symbols."""
        super().__init__(choices, types)
        self.suffix, self.cells, self.arrays, self.pointers = suffix, [], [], []

    def make_memory(self):
        self.arrays.append((self.emit(f"memref.get_global @table{self.suffix} : {ARRAY}"), "i64"))
        makers = [*[self.make_cell] * 4, *[self.make_array] * 2, self.make_pointer, self.make_alias]
        for _ in range(self.choose.below(6)):
            self.choose.one_of(*makers)()

    def make_cell(self):
        of = self.type()
        if self.choose.chance(30):
            cell = self.emit(f"llvm.alloca {self.number(1)} x {of} : (i64) -> !llvm.ptr")
            self.cells.append(through_pointer(cell, of))
        else:
            self.cells.append(element(f"{self.emit(f'memref.alloca() : memref<{of}>')}[] : memref<{of}>", of))
        self.store(self.cells[-1])

    def make_array(self):
        of, maker = self.choose.one_of("i64", self.type()), self.choose.one_of("alloca", "alloc")
        array, value = self.emit(f"memref.{maker}() : memref<4x{of}>"), self.value(of)
        for at in range(4):
            self.lines.append(f"memref.store {value}, {array}[{self.number(at, 'index')}] : memref<4x{of}>")
        self.arrays.append((array, of))

    def make_pointer(self):
        on_stack = f"llvm.alloca {self.number(1)} x !llvm.array<4 x i64> : (i64) -> !llvm.ptr"
        on_heap = f"func.call @malloc({self.number(32)}) : (i64) -> !llvm.ptr"
        pointer, value = self.emit(self.choose.one_of(on_stack, on_heap)), self.value("i64")
        for at in range(4):
            self.lines.append(f"llvm.store {value}, {self.offset(pointer, self.number(at))} : i64, !llvm.ptr")
        self.pointers.append(pointer)

    def make_alias(self):
        if self.choose.chance(40):
            address = self.emit(f"memref.extract_aligned_pointer_as_index {self.array()} : {ARRAY} -> index")
            address = self.emit(f"arith.index_cast {address} : index to i64")
            self.pointers.append(self.emit(f"llvm.inttoptr {address} : i64 to !llvm.ptr"))
        elif self.pointers and self.choose.chance(50):
            either = ", ".join(self.choose.one_of(*self.pointers) for _ in "ab")
            self.pointers.append(self.emit(f"arith.select {self.condition()}, {either} : !llvm.ptr"))
        else:
            either = f"{self.array()}, {self.array()}"
            self.arrays.append((self.emit(f"arith.select {self.condition()}, {either} : {ARRAY}"), "i64"))

    def array(self):
        return self.choose.one_of(*(name for name, of in self.arrays if of == "i64"))

    def position(self):
        """From 0 to 3. It may be at a known distance from another."""
        if not self.choose.chance(25):
            return self.small()
        low = self.emit(f"arith.andi %p, {self.number(1)} : i64")
        return self.emit(f"arith.addi {low}, {self.number(self.choose.below(3))} : i64")

    def index(self):
        return self.emit(f"arith.index_cast {self.position()} : i64 to index")

    def offset(self, pointer, index, of="i64"):
        return self.emit(f"llvm.getelementptr {pointer}[{index}] : (!llvm.ptr, i64) -> !llvm.ptr, {of}")

    def shared_place(self):
        """One that other names may reach."""
        if self.pointers and self.choose.chance(50):
            pointer = self.offset(self.choose.one_of(*self.pointers), self.position())
            if (of := self.choose.one_of("i64", "i64", "i32", "i8")) != "i64":
                pointer = self.offset(pointer, self.number(self.choose.below(2)), of)
            return through_pointer(pointer, of)
        array, of = self.choose.one_of(*self.arrays)
        if not self.choose.chance(10):
            return element(f"{array}[{self.index()}] : memref<4x{of}>", of)
        half = f"memref<2x{of}, strided<[2], offset: 1>>"
        view = self.emit(f"memref.subview {array}[1] [2] [2] : memref<4x{of}> to {half}")
        return element(f"{view}[{self.number(self.choose.below(2), 'index')}] : {half}", of)

    def load(self, place):
        load, _, of = place
        return self.emit(load, of), of

    def store(self, place):
        _, store, of = place
        self.lines.append(store.format(self.value(of)))

    def access(self):
        is_cell = self.cells and not self.choose.chance(35)
        place = self.choose.one_of(*self.cells) if is_cell else self.shared_place()
        self.choose.one_of(self.load, self.store)(place)

    def lend(self):
        arguments = f"{self.array()}, {self.index()}, {self.value('i64')}"
        callee = f"@{self.choose.one_of('peek', 'poke')}{self.suffix}"
        self.emit(f"func.call {callee}({arguments}) : ({ARRAY}, index, i64) -> i64", "i64")

    def copy(self):
        self.lines.append(f"memref.copy {self.array()}, {self.array()} : {ARRAY} to {ARRAY}")

    def overwrite(self):
        """Reads a place again after something that may change it, in a loop or not."""
        read, written = self.shared_place(), self.shared_place()
        if loops := self.choose.chance(50):
            bounds = f"{self.number(0)} to {self.number(2)} step {self.number(1)}"
            self.lines.append(f"scf.for {self.fresh()} = {bounds} : i64 {{")
        with self.scope():
            self.observe(*self.load(read))
            self.choose.one_of(*[lambda: self.store(written)] * 4, self.lend, self.copy)()
            self.observe(*self.load(read))
        self.lines += ["}"] * loops


def element(place, of):
    """A place is the text of its load, that of its store with a gap for the value, and its type."""
    return f"memref.load {place}", f"memref.store {{}}, {place}", of


def through_pointer(pointer, of):
    return f"llvm.load {pointer} : !llvm.ptr -> {of}", f"llvm.store {{}}, {pointer} : {of}, !llvm.ptr", of
