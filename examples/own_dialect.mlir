// %x is -5 on every trip, so the function returns -10.
func.func @main() -> i64 {
  %one = "calc.number"() <{value = 1 : i64}> : () -> i64
  %start = "calc.number"() <{value = -5 : i64}> : () -> i64
  "calc.jump"(%start)[^head] : (i64) -> ()
^head(%x: i64):
  %sign = "calc.sign"(%x) : (i64) -> i64
  %test = "calc.add"(%sign, %one) : (i64, i64) -> i64
  "calc.if_zero"(%test)[^done, ^again] : (i64) -> ()
^again:
  %next = "calc.add"(%x, %one) : (i64, i64) -> i64
  "calc.jump"(%next)[^head] : (i64) -> ()
^done:
  %twice = "calc.add"(%x, %x) : (i64, i64) -> i64
  func.return %twice : i64
}
