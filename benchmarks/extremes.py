"""Programs that are large in one way only. Each function takes the size, and gives the lines of `@main`."""

HEAD = "func.func @main(%n: i64, %a: i64) -> i64 {"


def one_block(size):
    yield HEAD + "\n  %x = memref.alloca() : memref<i64>\n  %v0 = arith.muli %n, %a : i64"
    for i in range(size // 4):
        yield f"  memref.store %v{i}, %x[] : memref<i64>\n  %l{i} = memref.load %x[] : memref<i64>"
        yield f"  %c{i} = arith.constant {i % 97} : i64"
        name, other = ("addi", "xori", "muli")[i % 3], "%a" if i % 2 else f"%c{i}"
        yield f"  %v{i + 1} = arith.{name} %l{i}, {other} : i64"
    yield f"  func.return %v{size // 4} : i64\n}}"


def functions(size):
    for i in range(size):
        yield f"func.func private @f{i}(%x: i64) -> i64 {{\n  %c = arith.constant {i % 97} : i64"
        yield "  %y = arith.xori %x, %c : i64\n  func.return %y : i64\n}"
    yield HEAD + "\n  %v0 = arith.muli %n, %a : i64"
    yield from (f"  %v{i + 1} = func.call @f{i}(%v{i}) : (i64) -> i64" for i in range(size))
    yield f"  func.return %v{size} : i64\n}}"


def switch(size):
    yield HEAD + "\n  %x = memref.alloca() : memref<i64>\n  memref.store %a, %x[] : memref<i64>"
    yield "  cf.switch %n : i64, [\n    default: ^done,"
    yield ",\n".join(f"    {i}: ^case{i}" for i in range(size)) + "\n  ]"
    for i in range(size):
        yield f"^case{i}:\n  %c{i} = arith.constant {i % 97} : i64\n  %v{i} = arith.muli %a, %c{i} : i64"
        yield f"  memref.store %v{i}, %x[] : memref<i64>\n  cf.br ^done"
    yield "^done:\n  %r = memref.load %x[] : memref<i64>\n  func.return %r : i64\n}"


def arguments(size):
    names, types = [f"%x{i}" for i in range(size)], ", ".join(["i64"] * size)
    yield HEAD + f"\n  cf.br ^b0({', '.join(['%n', *['%a'] * (size - 1)])} : {types})"
    for block in range(20):
        yield f"^b{block}({', '.join(f'{name}.{block}: i64' for name in names)}):"
        yield from (f"  {name}.s{block} = arith.addi {name}.{block}, %x0.{block} : i64" for name in names)
        passed = f"({', '.join(f'{name}.s{block}' for name in names)} : {types})"
        yield f"  %t{block} = arith.cmpi slt, %x0.{block}, %n : i64"
        yield f"  cf.cond_br %t{block}, ^b{block}{passed}, ^b{block + 1}{passed}"
    yield f"^b20({', '.join(f'{name}: i64' for name in names)}):\n  func.return {names[-1]} : i64\n}}"


def rotation(size):
    """A loop that rotates its arguments, so a fact about one takes a trip for each to reach the last."""
    names, types = [f"%x{i}" for i in range(size)], ", ".join(["i64"] * (size + 1))
    yield HEAD + "\n  %zero = arith.constant 0 : i64\n  %one = arith.constant 1 : i64"
    yield f"  cf.br ^loop({', '.join(['%n', '%a', *['%zero'] * (size - 1)])} : {types})"
    yield f"^loop({', '.join(f'{name}: i64' for name in ['%i', *names])}):"
    yield "  %j = arith.subi %i, %one : i64\n  %more = arith.cmpi sgt, %j, %zero : i64"
    yield f"  cf.cond_br %more, ^loop({', '.join(['%j', names[-1], *names[:-1]])} : {types}), ^done"
    yield f"^done:\n  func.return {names[-1]} : i64\n}}"


def blocks(size):
    yield HEAD + "\n  %x = memref.alloca() : memref<i64>\n  memref.store %a, %x[] : memref<i64>\n  cf.br ^b0"
    for i in range(size // 2):
        yield f"^b{i}:\n  %v{i} = memref.load %x[] : memref<i64>\n  %t{i} = arith.cmpi slt, %v{i}, %n : i64"
        yield f"  cf.cond_br %t{i}, ^then{i}, ^b{i + 1}\n^then{i}:\n  %w{i} = arith.addi %v{i}, %a : i64"
        yield f"  memref.store %w{i}, %x[] : memref<i64>\n  cf.br ^b{i + 1}"
    yield f"^b{size // 2}:\n  %r = memref.load %x[] : memref<i64>\n  func.return %r : i64\n}}"


def regions(size):
    yield HEAD + "\n  %v0 = arith.muli %n, %a : i64"
    for i in range(size):
        yield f"  %t{i} = arith.cmpi slt, %v{i}, %n : i64\n  %v{i + 1} = scf.if %t{i} -> (i64) {{"
        yield f"    %w = arith.addi %v{i}, %a : i64\n    scf.yield %w : i64"
        yield f"  }} else {{\n    scf.yield %v{i} : i64\n  }}"
    yield f"  func.return %v{size} : i64\n}}"


SIZES = {
    one_block: 100_000,
    functions: 10_000,
    switch: 10_000,
    arguments: 1_000,
    rotation: 1_000,
    blocks: 100_000,
    regions: 10_000,
}
