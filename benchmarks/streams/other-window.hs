noise :: Int -> [Int]
noise n = map (\i -> i * i * 6364136223846793005 + i) [1 .. n]

main = print (sum (take 20000000 (drop 1000 (filter (\x -> x `rem` 4 == 0) (noise 200000000)))))
