-- RUN: %exits 1 opt-tool %s -p hoopl-infer-types,hoopl-infer-types --print-between-passes | filecheck %s
-- CHECK-NOT: IR after
-- CHECK: hoopl-infer-types takes the phase 'parsed', but would get 'typed'

-- RUN: %exits 1 opt-tool %s --run | filecheck %s --check-prefix RUNS
-- RUNS: --run takes the phase 'graphs', but would get 'parsed'

main = print 1
