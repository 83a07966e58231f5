-- RUN: %exits 0 opt-tool %s -p hoopl-optimize --run --dump-rule-firings | filecheck %s
-- `f . g` makes both sides lists of Bool. So this wrong rule spoils those, and leaves the Int alone.
-- CHECK-NOT:  .hs:14:
-- CHECK:      :15:13: remark: the rule 'keep/keep' fired
-- CHECK:      [6,1]

{-# RULES "keep/keep" forall f g xs. keep f (keep g xs) = keep (f . g) xs #-}

{-# NOINLINE keep #-}
keep :: (a -> Bool) -> [a] -> [a]
keep p xs = filter p xs

main = print
  [ length (keep (> 3) (keep (< 10) [0 .. 20]))
  , length (keep not (keep id [True, True, False])) ]
