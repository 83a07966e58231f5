// Multiplies, adds, prints "*" and a newline through libc, and returns 1723.
func.func private @putchar(i32) -> i32

func.func @main() -> i64 {
  %a = arith.constant 41 : i64
  %b = arith.constant 42 : i64
  %one = arith.constant 1 : i64
  %product = arith.muli %a, %b : i64
  %sum = arith.addi %product, %one : i64
  %star = arith.trunci %b : i64 to i32
  %newline = arith.constant 10 : i32
  %0 = func.call @putchar(%star) : (i32) -> i32
  %1 = func.call @putchar(%newline) : (i32) -> i32
  func.return %sum : i64
}
