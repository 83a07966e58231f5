-- RUN: %exits 1 opt-tool %s -p hoopl-infer-types,hoopl-infer-types --print-between-passes | filecheck %s
-- CHECK-NOT: IR after
-- CHECK: hoopl-infer-types takes the phase 'parsed', but would get 'typed'

-- RUN: %exits 1 opt-tool %s -p hoopl-infer-types,hoopl-cse | filecheck %s --check-prefix MISSING
-- MISSING: hoopl-cse takes the phase 'graphs', but would get 'typed': run hoopl-specialize, then hoopl-lift-lambdas, then hoopl-fuse before it

main = print 1
