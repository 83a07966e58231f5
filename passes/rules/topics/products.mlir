// Multiplication, division and remainder.

// x * 0 = 0, x * 1 = x, and (x * a) * b = x * (a * b)
hoopl.rule "multiply-by-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %product = arith.muli %x, %zero : i32
  hoopl.left %product : i32
  hoopl.right %zero : i32
}
hoopl.rule "multiply-by-one" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %product = arith.muli %x, %one : i32
  hoopl.left %product : i32
  hoopl.right %x : i32
}
hoopl.rule "(x*a)*b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %product = arith.muli %x, %a : i32
  %product2 = arith.muli %product, %b : i32
  hoopl.left %product2 : i32
  %product3 = arith.muli %a, %b : i32
  %product4 = arith.muli %x, %product3 : i32
  hoopl.right %product4 : i32
}

// The same at twice the width. As a signed i1, 1 is negative
hoopl.rule "multiply-by-zero-extended-signed" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %low, %high = arith.mulsi_extended %x, %zero : i32
  hoopl.left %low, %high : i32, i32
  hoopl.right %zero, %zero : i32, i32
}
hoopl.rule "multiply-by-zero-extended-unsigned" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %low, %high = arith.mului_extended %x, %zero : i32
  hoopl.left %low, %high : i32, i32
  hoopl.right %zero, %zero : i32, i32
}
hoopl.rule "multiply-by-one-extended-unsigned" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %low, %high = arith.mului_extended %x, %one : i32
  hoopl.left %low, %high : i32, i32
  %zero = arith.constant 0 : i32
  hoopl.right %x, %zero : i32, i32
}
hoopl.rule "multiply-by-one-extended-signed" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %low, %high = arith.mulsi_extended %x, %one : i32
  hoopl.left %low, %high : i32, i32
  %zero = arith.constant 0 : i32
  %positive = arith.cmpi sgt, %one, %zero : i32
  hoopl.guard %positive
  %ones = arith.constant -1 : i32
  %width = math.ctpop %ones : i32
  %top = arith.subi %width, %one : i32
  %sign = arith.shrsi %x, %top : i32
  hoopl.right %x, %sign : i32, i32
}

// x / 1 = x, and x % 1 = 0
hoopl.rule "divsi-by-one" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %quotient = arith.divsi %x, %one : i32
  hoopl.left %quotient : i32
  hoopl.right %x : i32
}
hoopl.rule "divui-by-one" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %quotient = arith.divui %x, %one : i32
  hoopl.left %quotient : i32
  hoopl.right %x : i32
}
hoopl.rule "ceildivsi-by-one" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %quotient = arith.ceildivsi %x, %one : i32
  hoopl.left %quotient : i32
  hoopl.right %x : i32
}
hoopl.rule "ceildivui-by-one" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %quotient = arith.ceildivui %x, %one : i32
  hoopl.left %quotient : i32
  hoopl.right %x : i32
}
hoopl.rule "floordivsi-by-one" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %quotient = arith.floordivsi %x, %one : i32
  hoopl.left %quotient : i32
  hoopl.right %x : i32
}
hoopl.rule "remsi-by-one" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %remainder = arith.remsi %x, %one : i32
  hoopl.left %remainder : i32
  %zero = arith.constant 0 : i32
  hoopl.right %zero : i32
}
hoopl.rule "remui-by-one" forall <i32> (%x: i32) {
  %one = arith.constant 1 : i32
  %remainder = arith.remui %x, %one : i32
  hoopl.left %remainder : i32
  %zero = arith.constant 0 : i32
  hoopl.right %zero : i32
}

// (x * y) / y = x, if the product did not overflow
hoopl.rule "divsi-product" forall <i32> (%x: i32, %y: i32) {
  %product = arith.muli %x, %y overflow<nsw> : i32
  %quotient = arith.divsi %product, %y : i32
  hoopl.left %quotient : i32
  hoopl.right %x : i32
}
hoopl.rule "divui-product" forall <i32> (%x: i32, %y: i32) {
  %product = arith.muli %x, %y overflow<nuw> : i32
  %quotient = arith.divui %product, %y : i32
  hoopl.left %quotient : i32
  hoopl.right %x : i32
}

// By a power of two: a shift or a mask. Signed, that needs a dividend that is not negative
hoopl.rule "divui-by-power-of-two" forall <i32> (%x: i32, const %c: i32) {
  %quotient = arith.divui %x, %c : i32
  hoopl.left %quotient : i32
  %one = arith.constant 1 : i32
  %difference = arith.subi %c, %one : i32
  %both = arith.andi %c, %difference : i32
  %zero = arith.constant 0 : i32
  %test = arith.cmpi eq, %both, %zero : i32
  %test2 = arith.cmpi ne, %c, %zero : i32
  %both2 = arith.andi %test, %test2 : i1
  hoopl.guard %both2
  %log = math.cttz %c : i32
  %shifted = arith.shrui %x, %log : i32
  hoopl.right %shifted : i32
}
hoopl.rule "remui-by-power-of-two" forall <i32> (%x: i32, const %c: i32) {
  %remainder = arith.remui %x, %c : i32
  hoopl.left %remainder : i32
  %one = arith.constant 1 : i32
  %difference = arith.subi %c, %one : i32
  %both = arith.andi %c, %difference : i32
  %zero = arith.constant 0 : i32
  %test = arith.cmpi eq, %both, %zero : i32
  %test2 = arith.cmpi ne, %c, %zero : i32
  %both2 = arith.andi %test, %test2 : i1
  hoopl.guard %both2
  %both3 = arith.andi %x, %difference : i32
  hoopl.right %both3 : i32
}
hoopl.rule "divsi-by-power-of-two" forall <i32> (%x: i32, const %c: i32) {
  %quotient = arith.divsi %x, %c : i32
  hoopl.left %quotient : i32
  %one = arith.constant 1 : i32
  %difference = arith.subi %c, %one : i32
  %both = arith.andi %c, %difference : i32
  %zero = arith.constant 0 : i32
  %test = arith.cmpi eq, %both, %zero : i32
  %test2 = arith.cmpi sgt, %c, %zero : i32
  %both2 = arith.andi %test, %test2 : i1
  %test3 = arith.cmpi sge, %x, %zero : i32
  %both3 = arith.andi %both2, %test3 : i1
  hoopl.guard %both3
  %log = math.cttz %c : i32
  %shifted = arith.shrsi %x, %log : i32
  hoopl.right %shifted : i32
}
hoopl.rule "remsi-by-power-of-two" forall <i32> (%x: i32, const %c: i32) {
  %remainder = arith.remsi %x, %c : i32
  hoopl.left %remainder : i32
  %one = arith.constant 1 : i32
  %difference = arith.subi %c, %one : i32
  %both = arith.andi %c, %difference : i32
  %zero = arith.constant 0 : i32
  %test = arith.cmpi eq, %both, %zero : i32
  %test2 = arith.cmpi sgt, %c, %zero : i32
  %both2 = arith.andi %test, %test2 : i1
  %test3 = arith.cmpi sge, %x, %zero : i32
  %both3 = arith.andi %both2, %test3 : i1
  hoopl.guard %both3
  %both4 = arith.andi %x, %difference : i32
  hoopl.right %both4 : i32
}
