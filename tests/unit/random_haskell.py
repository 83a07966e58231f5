"""Seeded well-typed Haskell programs that end. A type is "Int", "Bool", `(element,)` or `(argument, result)`.

Run as a script, it compares many with GHC: `python tests/unit/random_haskell.py FIRST LAST`.
"""

import random
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

INT, BOOL = "Int", "Bool"
LIBRARY = {
    "twice": "twice@ f x = f (f x)",
    "same": "same@ x = x",
    "times": "times@ n f x = if n <= (0 :: Int) then x else times@ (n - 1) f (f x)",
    "power": "power@ n f = if n <= (0 :: Int) then id else f . power@ (n - 1) f",
    "append": "append@ xs ys = concatMap (\\isFirst -> if isFirst then xs else ys) [True, False]",
    "keep": "keep@ p xs = filter p xs",
    "headOr": "headOr@ x xs = foldl (\\_ y -> y) x (take 1 xs)",
    "right": "right@ f z xs = if length (take 1 xs) == 0 then z\n"
    "  else f (headOr@ z xs) (right@ f z (drop 1 xs))",
    "ping": "ping@ n k x = if n <= (0 :: Int) then k x else pong@ (n - 1) (\\y -> k y) x",
    "pong": "pong@ n k = \\x -> ping@ n (k . id) x",
}
RULES = [
    "forall f g xs. keep@ f (keep@ g xs) = keep@ (\\x -> g x && f x) xs",
    "forall f g xs. map f (map g xs) = map (f . g) xs",
    "forall f x. twice@ f x = times@ 2 f x",
    "forall x. same@ x = x",
    "forall f xs. length (map f xs) = length xs",
    "forall n m xs. take n (take m xs) = take (min n m) xs",
    "sum = foldl (+) 0",
]
EXTREMES = [(1 << 63) - 1, -(1 << 63) + 1, 1 << 62, 6364136223846793005, 1 << 32]


def spell(of):
    return (
        of
        if isinstance(of, str)
        else f"[{spell(of[0])}]"
        if len(of) == 1
        else "({} -> {})".format(*map(spell, of))
    )


class Generator:
    def __init__(self, seed, may_fail):
        self.rng, self.numbers, self.may_fail = random.Random(seed), count(), may_fail

    def type(self, depth=2):
        kind = self.rng.choices([INT, BOOL, 1, 2], [6, 1, 3 * bool(depth), 2 * bool(depth)])[0]
        return kind if isinstance(kind, str) else tuple(self.type(depth - 1) for _ in range(kind))

    def fresh(self):
        return f"v{next(self.numbers)}"

    def expression(self, of, scope, depth):
        """`scope` has pairs of a text and its type."""
        rng, uses = self.rng, []
        for text, given in scope:
            arguments = []
            while given != of and isinstance(given, tuple) and len(given) == 2 and depth > 0:
                arguments, given = [*arguments, given[0]], given[1]
            uses += [(text, arguments)] * (given == of)
        if uses and rng.random() < (0.3 if depth > 0 else 0.85):
            text, arguments = rng.choice(uses[-4:] if rng.random() < 0.6 else uses)
            return f"({' '.join([text, *(self.expression(each, scope, depth - 1) for each in arguments)])})"
        if depth > 0 and rng.random() < 0.3:
            return f"({rng.choice(self.any_forms(of, scope, depth))()})"
        forms = (
            self.ints
            if of == INT
            else self.bools
            if of == BOOL
            else self.lists
            if len(of) == 1
            else self.functions
        )
        leaves, others = forms(of, lambda each: self.expression(each, scope, depth - 1), scope, depth)
        return f"({rng.choice(others if depth > 0 else leaves)()})"

    def any_forms(self, of, scope, depth):
        other, name, rng = self.type(), self.fresh(), self.rng

        def e(each, *more):
            return self.expression(each, [*scope, *more], depth - 1)

        def loop():
            n, x = self.fresh(), self.fresh()
            step = e(of, (f"{name} ({n} - 1)", (other, of)), (n, INT), (x, other))
            head = f"{name} ({n} :: Int) ({x} :: {spell(other)})"
            body = f"if {n} <= 0 then {e(of, (x, other))} else {step}"
            return f"let {head} = {body} in {name} {rng.randint(0, 3)} {e(other)}"

        return [
            lambda: f"if {e(BOOL)} then {e(of)} else {e(of)}",
            lambda: f"if {e(BOOL)} then {e(of)} else {e(of)}",
            lambda: f"let {name} = {e(other)} in {e(of, (name, other))}",
            lambda: f"let {name} x = x in {e(of, (name, (of, of)), (name, (other, other)))}",
            lambda: f"{e((other, of))} {rng.choice(['', '$'])} {e(other)}",
            lambda: f"foldl {e((of, (other, of)))} {e(of)} (take 3 {e((other,))})",
            lambda: f"{rng.choice(['twice@', 'times@ 3', 'power@ 2', 'power@ 0'])} {e((of, of))} {e(of)}",
            lambda: f"{rng.choice(['same@', 'id', 'twice@ twice@ same@'])} {e(of)}",
            lambda: f"const {e(of)} {e(other)}",
            lambda: f"headOr@ {e(of)} {e((of,))}",
            lambda: f"right@ {e((of, (of, of)))} {e(of)} (take 3 {e((of,))})",
            lambda: f"ping@ {rng.randint(0, 4)} {e((other, of))} {e(other)}",
            loop,
        ]

    def ints(self, of, e, scope, depth):
        rng = self.rng

        def divisor():
            if self.may_fail and rng.random() < 0.4:
                return f"({e(INT)} `rem` 5)"
            return rng.choice([f"({rng.choice([1, 2, 3, 8, 10, -2, -7])})", f"({e(INT)} `mod` 5 * 4 - 10)"])

        return [lambda: f"{rng.choice(EXTREMES) if rng.random() < 0.05 else rng.randint(-4, 12)} :: Int"], [
            lambda: f"{e(INT)} {rng.choice(['+', '-', '*', '`min`', '`max`', '`subtract`'])} {e(INT)}",
            lambda: f"{e(INT)} {rng.choice('+-*')} {e(INT)}",
            lambda: f"{e(INT)} `{rng.choice(['div', 'mod', 'quot', 'rem'])}` {divisor()}",
            lambda: f"{rng.choice(['negate', 'abs', 'signum', '-'])} {e(INT)}",
            lambda: f"{e(INT)} ^ ({rng.choice([rng.randint(0, 7), f'{e(INT)} `mod` 70'])} :: Int)",
            lambda: f"{rng.choice(['sum', 'sum', 'product'])} {e((INT,))}",
            lambda: f"length {e((self.type(1),))}",
        ]

    def bools(self, of, e, scope, depth):
        rng, compared = self.rng, self.rng.choice([INT, INT, INT, BOOL])
        return [lambda: rng.choice(["True", "False"])], [
            lambda: f"{e(compared)} {rng.choice(['==', '/=', '<', '<=', '>', '>='])} {e(compared)}",
            lambda: f"{rng.choice(['even', 'odd'])} {e(INT)}",
            lambda: f"{e(BOOL)} {rng.choice(['&&', '||', '`max`', '`min`'])} {e(BOOL)}",
            lambda: f"not {e(BOOL)}",
        ]

    def lists(self, of, e, scope, depth):
        rng, (item,), a, b = self.rng, of, self.type(1), self.type(1)

        def small():
            return rng.choice([f"({rng.randint(-1, 6)})", f"({e(INT)} `mod` 7 - 1)"])

        def endless(each):
            plain = f"[{e(INT)} `rem` 99 ..]" if each == INT else f"(iterate id {e(each)})"
            return rng.choice([
                lambda: plain,
                lambda: f"(iterate {e((each, each))} {e(each)})",
                lambda: f"(concatMap (\\x -> [x, x]) {plain})",
                lambda: f"(map {e((INT, each))} (filter odd [1 ..]))",
            ])()  # fmt: skip

        def literal():
            return f"[{', '.join(e(item) for _ in range(rng.choice([0, 1, 2, 3, 3, 4])))}] :: {spell(of)}"

        ranges = [
            lambda: f"[{rng.randint(-2, 3)} .. {rng.randint(2, 7)} :: Int]",
            lambda: f"[{small()} .. {small()} + 2 :: Int]",
            lambda: f"[{EXTREMES[0] - 2} {rng.choice(['..', f'.. {EXTREMES[0]}'])}] :: [Int]",
        ]
        leaves = [literal, *(ranges[:2] * 2 + ranges[2:]) * (item == INT)]
        return leaves, [
            lambda: rng.choice(leaves)(),
            lambda: f"map {e((a, item))} {e((a,))}",
            lambda: f"map {e((item, item))} (map {e((a, item))} {e((a,))})",
            lambda: f"{rng.choice(['filter', 'keep@', 'takeWhile', 'dropWhile'])} {e((item, BOOL))} {e(of)}",
            lambda: f"keep@ {e((item, BOOL))} (keep@ {e((item, BOOL))} {e(of)})",
            lambda: f"{rng.choice(['take', 'drop'])} {small()} {e(of)}",
            lambda: f"take {small()} ({rng.choice(['', 'drop 2'])} {endless(item)})",
            lambda: f"zipWith {e((a, (b, item)))} {e((a,))} {e((b,))}",
            lambda: f"zipWith {e((a, (b, item)))} {endless(a)} (take 4 {e((b,))})",
            lambda: f"zipWith {e((a, (b, item)))} (take 4 {e((a,))}) {endless(b)}",
            lambda: f"take 12 (concatMap {e((a, of))} {e((a,))})",
            lambda: f"concatMap (take 3 . {e((a, of))}) (take 4 {e((a,))})",
            lambda: f"take 12 (append@ {e(of)} {e(of)})",
        ]

    def functions(self, of, e, scope, depth):
        rng, (argument, result), name, other = self.rng, of, self.fresh(), self.type(1)
        sections = {
            (INT, INT): lambda: f"{rng.choice(['+', '*', '`max`'])} {e(INT)}",
            (INT, BOOL): lambda: rng.choice([f"> {e(INT)}", f"{e(INT)} /=", "even :: Int -> Bool"]),
            (INT, (INT, INT)): lambda: f"{rng.choice(['(+)', '(-)', 'max', 'flip (-)'])} :: {spell(of)}",
            ((INT,), INT): lambda: f"{rng.choice(['sum', 'length'])} :: {spell(of)}",
            (BOOL, (BOOL, BOOL)): lambda: rng.choice(["&&", "||"]),
        }

        def lambda_():
            body = self.expression(result, [*scope, (name, argument)], depth - rng.choice([0, 1, 1]))
            return f"\\({name} :: {spell(argument)}) -> {body}"

        leaves = [lambda_, sections.get(of, lambda_)]
        return leaves, [*leaves * 3, lambda: f"{e((other, result))} . {e((argument, other))}"]

    def pragma(self, name):
        mark = self.rng.choice([None, None, "NOINLINE", "NOINLINE", "INLINE", "NOINLINE [1]", "INLINE [~1]"])
        return [f"{{-# {mark} {name} #-}}"] if mark else []

    def program(self):
        lines, scope, rng = [], [], self.rng
        for name, equation in LIBRARY.items():
            lines += [equation, *self.pragma(f"{name}@")]
        for number, rule in enumerate(RULES[: 4 if self.may_fail else None]):
            lines += [f'{{-# RULES "r{number}" {rng.choice(["", "[1]", "[~0]"])} {rule} #-}}'] * (
                rng.random() < 0.2
            )
        for number in range(rng.randint(1, 4)):
            name, parameters = f"f{number}@", [(self.fresh(), self.type()) for _ in range(rng.randint(0, 2))]
            whole = result = self.type()
            for _, each in reversed(parameters):
                whole = each, whole
            head = " ".join([name, *(each for each, _ in parameters)])
            body = self.expression(result, [*scope, *parameters], 3)
            lines += [f"{name} :: {spell(whole)}", f"{head} = {body}", *self.pragma(name)]
            scope.append((name, whole))
        shown = rng.choice([INT, BOOL, (INT,), (INT,), (INT,), (BOOL,), ((INT,),)])
        items = ", ".join(self.expression(shown, scope, rng.randint(2, 4)) for _ in range(3))
        return "\n".join([*lines, f"main@ = print ([{items}] :: [{spell(shown)}])\n"])


def program(seed, may_fail=False, suffix=""):
    """One that `may_fail` can divide by zero, and then need not agree with GHC."""
    return Generator(seed, may_fail).program().replace("@", suffix)


def under_ghc(seeds):
    """What each prints. They go into one file, since GHC is slow to start."""
    parts = [program(seed, suffix=f"_{seed}") for seed in seeds]
    main = "main = " + " >> ".join(f"main_{seed}" for seed in seeds)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "Main.hs")).write_text(
            "\n".join(["{-# LANGUAGE ScopedTypeVariables #-}", "default (Int)", *parts, main])
        )
        return subprocess.check_output(["runghc", "-w", path], text=True).splitlines(keepends=True)


if __name__ == "__main__":
    from test_random_haskell import check_against_ghc, check_failures

    first, last = map(int, sys.argv[1:])
    for start in range(first, last, 50):
        check_against_ghc(batch := range(start, min(start + 50, last)))
        for each in batch[:15]:
            check_failures(each)
        print(f"{batch.stop - first} agree", flush=True)
