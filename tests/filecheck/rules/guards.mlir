// RUN: opt-tool %s -p hoopl-rules | filecheck %s
// RUN: opt-tool %s -p hoopl-rules --run --args -7 | filecheck %s --check-prefix RESULT --match-full-lines
// RESULT: 1199

// The counter is not negative, so its division is a shift. %n may be, so its division stays.
func.func @main(%n: i16) -> i16 {
  %zero = arith.constant 0 : i16
  %one = arith.constant 1 : i16
  %two = arith.constant 2 : i16
  %hundred = arith.constant 100 : i16
  %four = arith.addi %two, %two : i16
  // CHECK: %start = arith.divsi %n, %four
  %start = arith.divsi %n, %four : i16
  %sum = scf.for %i = %zero to %hundred step %one iter_args(%s = %start) -> (i16) : i16 {
    // CHECK: %q = arith.shrsi %i,
    %q = arith.divsi %i, %four : i16
    %t = arith.addi %s, %q : i16
    scf.yield %t : i16
  }
  func.return %sum : i16
}
