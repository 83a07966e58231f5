noise :: Int -> [Int]
noise n = map (\i -> i * i * 6364136223846793005 + i) [1 .. n]

main = print (sum (zipWith (*) [1 ..] (concatMap (\x -> map (max x) (noise 1000)) (noise 200000))))
