modulus = 10 ^ 9 + 7

main = print (foldl (\h x -> (h * 31 + x) `mod` modulus) 0 (filter odd [1 .. 60000000]))
