-- RUN: opt-tool %s -p hoopl-infer-types,hoopl-specialize -t hs | filecheck %s
-- CHECK-NOT: unused
-- CHECK-DAG: twice{{.*}} :: (Int -> Int) -> Int -> Int
-- CHECK-DAG: twice{{.*}} :: ((Int -> Int) -> Int -> Int) -> (Int -> Int) -> Int -> Int
-- CHECK: let same{{.*}} :: Int -> Int; {{.*}} in let same{{.*}} :: Bool -> Bool;

-- RUN: opt-tool %s -p hoopl-infer-types,hoopl-specialize --run | filecheck %s --check-prefix RUNS
-- RUNS: 16

unused = 1
twice f x = f (f x)
main = print (let same x = x in if same True then twice twice (* 2) (same 1) else 0)
