sides :: Int -> Int -> [Int]
sides z x = filter (\y -> x * x + y * y == z * z) [x .. z]

main = print (sum (take 1000 (concatMap (\z -> concatMap (sides z) [1 .. z]) [1 ..])))
