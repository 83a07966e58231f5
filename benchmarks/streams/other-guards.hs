noise :: Int -> [Int]
noise n = map (\i -> i * i * 6364136223846793005 + i) [1 .. n]

main = print (sum (concatMap (\x -> if x > 0 then [x, 3 * x + 1] else []) (noise 50000000)))
