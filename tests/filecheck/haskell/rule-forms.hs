-- RUN: %exits 0 opt-tool %s -p hoopl-optimize --run | filecheck %s
-- Each rule is wrong on purpose, so that the output shows that it fired.
-- CHECK: the rule 'branch' can never fire: its left side branches
-- CHECK: [1,2,3,4,5,6,14,8]

-- RUN: %exits 1 opt-tool %s --dump-rules --verify-rules | filecheck %s --check-prefix LISTED
-- LISTED: {-# RULES "section" forall xs. filter (> 7) xs = [3] #-}
-- LISTED: section: unproved
-- LISTED: constant: wrong

{-# RULES
"prelude"  forall f xs. length (map f xs) = 1
"lambda"   forall xs. takeWhile (\x -> x > 0) xs = [2]
"section"  forall xs. filter (> 7) xs = [3]
"constant" slow (-6) = 4
"composed" forall x. slow (slower x) = 5
"bare"     slowest = const 6
"closure"  [1] forall x. slower x = 7
"branch"   forall c. slow (if c then 1 else 2) = 0
  #-}

{-# NOINLINE slow #-}
slow x = x
{-# NOINLINE slower #-}
slower x = x + 0
{-# NOINLINE slowest #-}
slowest x = x + 0

main = print
  [ length (map not []), sum (takeWhile (\y -> y > 0) []), sum (filter (> 7) []), slow (2 - 8)
  , (slow . slower) 0, slowest 0, sum (map slower [0, 0]), slow 8 ]
