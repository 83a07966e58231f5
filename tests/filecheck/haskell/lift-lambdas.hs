-- RUN: opt-tool %s -p hoopl-infer-types,hoopl-specialize,hoopl-lift-lambdas -o %t.mlir
-- RUN: opt-tool %t.mlir -t hs | filecheck %s
-- What a lambda captures comes first, and a local function passes it on to itself.
-- CHECK: [[GO:scale_go_.*]] k i = if i == 0 then 0 else k + scale_go_{{[0-9]+}} k (i - 1)
-- CHECK: scale k xs = map ([[GO]] k) xs

-- RUN: opt-tool %t.mlir --run | filecheck %s --check-prefix RUNS
-- RUNS: [3,6]

scale k xs = let go i = if i == 0 then 0 else k + go (i - 1) in map go xs
main = print (3 `scale` [1, 2])
