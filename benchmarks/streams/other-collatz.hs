step n = if even n then n `div` 2 else 3 * n + 1

steps = length . takeWhile (/= 1) . iterate step

main = print (foldl max 0 (map steps [1 .. 500000]))
