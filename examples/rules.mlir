// opt-tool examples/planted_bug.proc --rules examples/rules.mlir -p hoopl-rules --dump-rule-firings
// opt-tool examples/rules.mlir --verify-rules

// x * c = x << log2(c) for a power of two. It waits for the last phase, since other rules look for products.
hoopl.rule "multiply-by-shifting" "[0]" forall <i32> (%x: i32, const %c: i32) {
  %product = arith.muli %x, %c : i32
  hoopl.left %product : i32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %below = arith.subi %c, %one : i32
  %others = arith.andi %c, %below : i32
  %at_most_one_bit = arith.cmpi eq, %others, %zero : i32
  %some_bit = arith.cmpi ne, %c, %zero : i32
  %is_power = arith.andi %at_most_one_bit, %some_bit : i1
  hoopl.guard %is_power
  %places = math.cttz %c : i32
  %shifted = arith.shli %x, %places : i32
  hoopl.right %shifted : i32
}

// x | (x & y) = x
hoopl.rule "absorb" forall <i32> (%x: i32, %y: i32) {
  %both = arith.andi %x, %y : i32
  %either = arith.ori %x, %both : i32
  hoopl.left %either : i32
  hoopl.right %x : i32
}
