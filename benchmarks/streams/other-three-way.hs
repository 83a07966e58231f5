noise :: Int -> [Int]
noise n = map (\i -> i * i * 6364136223846793005 + i) [1 .. n]

main = print (sum (zipWith (-) (zipWith min (noise 90000000) (iterate (\x -> x * 5 + 1) 7)) (drop 5 (noise 90000000))))
