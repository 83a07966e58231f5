-- RUN: opt-tool %s -p hoopl-infer-types -t hs | filecheck %s
-- RUN: opt-tool %s | opt-tool -p hoopl-infer-types | opt-tool -t hs | filecheck %s

twice f x = f (f x)
-- CHECK: twice :: forall a. (a -> a) -> a -> a

isEven n = n == 0 || isOdd (n - 1)
isOdd n = n /= 0 && isEven (n - 1)
-- CHECK: isEven :: Int -> Bool
-- CHECK: isOdd :: Int -> Bool

both = let same x = x
           one = same 1
       in if same True then one else 0
-- CHECK: both :: Int

main = print $ twice twice (\x -> x * 2) both
-- CHECK: main :: IO ()
-- CHECK-NEXT: main = print (twice twice (\(x :: Int) -> x * 2) both)
