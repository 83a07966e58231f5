noise :: Int -> [Int]
noise n = map (\i -> i * i * 6364136223846793005 + i) [1 .. n]

main = print (sum (zipWith (*) [1 ..] (concatMap (\x -> map (+ x) (noise 100)) (noise 1000000))))
