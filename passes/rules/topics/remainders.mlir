// Remainders that are spelt out.

// x - x / y * y = x % y
hoopl.rule "spelt-remsi" forall <i32> (%x: i32, %y: i32) {
  %quotient = arith.divsi %x, %y : i32
  %product = arith.muli %quotient, %y : i32
  %difference = arith.subi %x, %product : i32
  hoopl.left %difference : i32
  %remainder = arith.remsi %x, %y : i32
  hoopl.right %remainder : i32
}
hoopl.rule "spelt-remui" forall <i32> (%x: i32, %y: i32) {
  %quotient = arith.divui %x, %y : i32
  %product = arith.muli %quotient, %y : i32
  %difference = arith.subi %x, %product : i32
  hoopl.left %difference : i32
  %remainder = arith.remui %x, %y : i32
  hoopl.right %remainder : i32
}

// x / y * y = x just if x % y = 0
hoopl.rule "spelt-remsi-eq-zero" forall <i32> (%x: i32, %y: i32) {
  %quotient = arith.divsi %x, %y : i32
  %product = arith.muli %quotient, %y : i32
  %test = arith.cmpi eq, %product, %x : i32
  hoopl.left %test : i1
  %remainder = arith.remsi %x, %y : i32
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %remainder, %zero : i32
  hoopl.right %same : i1
}
hoopl.rule "spelt-remsi-ne-zero" forall <i32> (%x: i32, %y: i32) {
  %quotient = arith.divsi %x, %y : i32
  %product = arith.muli %quotient, %y : i32
  %test = arith.cmpi ne, %product, %x : i32
  hoopl.left %test : i1
  %remainder = arith.remsi %x, %y : i32
  %zero = arith.constant 0 : i32
  %same = arith.cmpi ne, %remainder, %zero : i32
  hoopl.right %same : i1
}
hoopl.rule "spelt-remui-eq-zero" forall <i32> (%x: i32, %y: i32) {
  %quotient = arith.divui %x, %y : i32
  %product = arith.muli %quotient, %y : i32
  %test = arith.cmpi eq, %product, %x : i32
  hoopl.left %test : i1
  %remainder = arith.remui %x, %y : i32
  %zero = arith.constant 0 : i32
  %same = arith.cmpi eq, %remainder, %zero : i32
  hoopl.right %same : i1
}
hoopl.rule "spelt-remui-ne-zero" forall <i32> (%x: i32, %y: i32) {
  %quotient = arith.divui %x, %y : i32
  %product = arith.muli %quotient, %y : i32
  %test = arith.cmpi ne, %product, %x : i32
  hoopl.left %test : i1
  %remainder = arith.remui %x, %y : i32
  %zero = arith.constant 0 : i32
  %same = arith.cmpi ne, %remainder, %zero : i32
  hoopl.right %same : i1
}

// The first again, where the division has become a shift
hoopl.rule "spelt-with-shrsi" forall <i32> (%x: i32, const %k: i32, const %c: i32) {
  %quotient = arith.shrsi %x, %k : i32
  %product = arith.muli %quotient, %c : i32
  %difference = arith.subi %x, %product : i32
  hoopl.left %difference : i32
  %one = arith.constant 1 : i32
  %power = arith.shli %one, %k : i32
  %test = arith.cmpi eq, %c, %power : i32
  hoopl.guard %test
  %mask = arith.subi %c, %one : i32
  %low = arith.andi %x, %mask : i32
  hoopl.right %low : i32
}
hoopl.rule "spelt-with-shrui" forall <i32> (%x: i32, const %k: i32, const %c: i32) {
  %quotient = arith.shrui %x, %k : i32
  %product = arith.muli %quotient, %c : i32
  %difference = arith.subi %x, %product : i32
  hoopl.left %difference : i32
  %one = arith.constant 1 : i32
  %power = arith.shli %one, %k : i32
  %test = arith.cmpi eq, %c, %power : i32
  hoopl.guard %test
  %mask = arith.subi %c, %one : i32
  %low = arith.andi %x, %mask : i32
  hoopl.right %low : i32
}
