// And, or, exclusive or, and shifts.

// With 0 and with all ones
hoopl.rule "and-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %both = arith.andi %x, %zero : i32
  hoopl.left %both : i32
  hoopl.right %zero : i32
}
hoopl.rule "and-ones" forall <i32> (%x: i32) {
  %ones = arith.constant -1 : i32
  %both = arith.andi %x, %ones : i32
  hoopl.left %both : i32
  hoopl.right %x : i32
}
hoopl.rule "or-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %either = arith.ori %x, %zero : i32
  hoopl.left %either : i32
  hoopl.right %x : i32
}
hoopl.rule "or-ones" forall <i32> (%x: i32) {
  %ones = arith.constant -1 : i32
  %either = arith.ori %x, %ones : i32
  hoopl.left %either : i32
  hoopl.right %ones : i32
}
hoopl.rule "xor-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %flipped = arith.xori %x, %zero : i32
  hoopl.left %flipped : i32
  hoopl.right %x : i32
}

// With itself and with its complement
hoopl.rule "and-self" forall <i32> (%x: i32) {
  %both = arith.andi %x, %x : i32
  hoopl.left %both : i32
  hoopl.right %x : i32
}
hoopl.rule "or-self" forall <i32> (%x: i32) {
  %either = arith.ori %x, %x : i32
  hoopl.left %either : i32
  hoopl.right %x : i32
}
hoopl.rule "xor-self" forall <i32> (%x: i32) {
  %flipped = arith.xori %x, %x : i32
  hoopl.left %flipped : i32
  %zero = arith.constant 0 : i32
  hoopl.right %zero : i32
}
hoopl.rule "and-complement" forall <i32> (%x: i32) {
  %ones = arith.constant -1 : i32
  %flipped = arith.xori %x, %ones : i32
  %both = arith.andi %x, %flipped : i32
  hoopl.left %both : i32
  %zero = arith.constant 0 : i32
  hoopl.right %zero : i32
}
hoopl.rule "or-complement" forall <i32> (%x: i32) {
  %ones = arith.constant -1 : i32
  %flipped = arith.xori %x, %ones : i32
  %either = arith.ori %x, %flipped : i32
  hoopl.left %either : i32
  hoopl.right %ones : i32
}

// With one operand twice
hoopl.rule "and-again" forall <i32> (%x: i32, %y: i32) {
  %both = arith.andi %x, %y : i32
  %both2 = arith.andi %both, %y : i32
  hoopl.left %both2 : i32
  hoopl.right %both : i32
}
hoopl.rule "or-again" forall <i32> (%x: i32, %y: i32) {
  %either = arith.ori %x, %y : i32
  %either2 = arith.ori %either, %y : i32
  hoopl.left %either2 : i32
  hoopl.right %either : i32
}
hoopl.rule "xor-again" forall <i32> (%x: i32, %y: i32) {
  %flipped = arith.xori %x, %y : i32
  %flipped2 = arith.xori %flipped, %y : i32
  hoopl.left %flipped2 : i32
  hoopl.right %x : i32
}

// Two constants become one
hoopl.rule "(x&a)&b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %both = arith.andi %x, %a : i32
  %both2 = arith.andi %both, %b : i32
  hoopl.left %both2 : i32
  %both3 = arith.andi %a, %b : i32
  %both4 = arith.andi %x, %both3 : i32
  hoopl.right %both4 : i32
}
hoopl.rule "(x|a)|b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %either = arith.ori %x, %a : i32
  %either2 = arith.ori %either, %b : i32
  hoopl.left %either2 : i32
  %either3 = arith.ori %a, %b : i32
  %either4 = arith.ori %x, %either3 : i32
  hoopl.right %either4 : i32
}
hoopl.rule "(x^a)^b" forall <i32> (%x: i32, const %a: i32, const %b: i32) {
  %flipped = arith.xori %x, %a : i32
  %flipped2 = arith.xori %flipped, %b : i32
  hoopl.left %flipped2 : i32
  %flipped3 = arith.xori %a, %b : i32
  %flipped4 = arith.xori %x, %flipped3 : i32
  hoopl.right %flipped4 : i32
}

// A shift by 0
hoopl.rule "shli-by-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %shifted = arith.shli %x, %zero : i32
  hoopl.left %shifted : i32
  hoopl.right %x : i32
}
hoopl.rule "shrsi-by-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %shifted = arith.shrsi %x, %zero : i32
  hoopl.left %shifted : i32
  hoopl.right %x : i32
}
hoopl.rule "shrui-by-zero" forall <i32> (%x: i32) {
  %zero = arith.constant 0 : i32
  %shifted = arith.shrui %x, %zero : i32
  hoopl.left %shifted : i32
  hoopl.right %x : i32
}
