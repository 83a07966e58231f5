-- RUN: %exits 0 opt-tool %s -p hoopl-optimize -t hs --dump-rule-firings | filecheck %s
-- CHECK: the rule 'keep/keep' fired in @main
-- CHECK: main = print (filter ([[BOTH:.*]] (< 10) (> 3)) [0 .. 20])
-- CHECK: [[BOTH]] g f x = if g x then f x else False

-- One loop, whose only tests are its bound and the two predicates. The `eq` is for printing `[]`.
-- RUN: opt-tool %s -p hoopl-simplify,hoopl-fuse -o %t.mlir
-- RUN: opt-tool %t.mlir -p 'hoopl-print-facts{analysis=loops}' > %t.loops
-- RUN: grep -oE 'hoopl.(proc|new)|cmpi [a-z]+|// loop \^' %t.loops | env LC_ALL=C sort | paste -sd, | filecheck %s --check-prefix LOOP --match-full-lines
-- LOOP: // loop ^,cmpi eq,cmpi sgt,cmpi slt,cmpi ult,hoopl.proc

-- RUN: opt-tool %t.mlir --run | filecheck %s --check-prefix RUNS
-- RUN: opt-tool %s -p hoopl-optimize --run | filecheck %s --check-prefix RUNS
-- RUNS: [4,5,6,7,8,9]

{-# RULES "keep/keep" forall f g xs. keep f (keep g xs) = keep (\x -> g x && f x) xs #-}

{-# NOINLINE [1] keep #-}
keep :: (Int -> Bool) -> [Int] -> [Int]
keep p xs = filter p xs

main = print (keep (> 3) (keep (< 10) [0 .. 20]))
