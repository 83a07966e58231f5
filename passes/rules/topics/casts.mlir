// Changes of width. An instance in which a cast would go the wrong way does not exist.

// Two extensions or two truncations are one
hoopl.rule "extsi-twice" forall <i8, i16, i32> (%x: i8) {
  %wide = arith.extsi %x : i8 to i16
  %wide2 = arith.extsi %wide : i16 to i32
  hoopl.left %wide2 : i32
  %wide3 = arith.extsi %x : i8 to i32
  hoopl.right %wide3 : i32
}
hoopl.rule "extui-twice" forall <i8, i16, i32> (%x: i8) {
  %wide = arith.extui %x : i8 to i16
  %wide2 = arith.extui %wide : i16 to i32
  hoopl.left %wide2 : i32
  %wide3 = arith.extui %x : i8 to i32
  hoopl.right %wide3 : i32
}
hoopl.rule "extsi-of-extui" forall <i8, i16, i32> (%x: i8) {
  %wide = arith.extui %x : i8 to i16
  %wide2 = arith.extsi %wide : i16 to i32
  hoopl.left %wide2 : i32
  %wide3 = arith.extui %x : i8 to i32
  hoopl.right %wide3 : i32
}
hoopl.rule "trunci-twice" forall <i8, i16, i32> (%x: i32) {
  %narrow = arith.trunci %x : i32 to i16
  %narrow2 = arith.trunci %narrow : i16 to i8
  hoopl.left %narrow2 : i8
  %narrow3 = arith.trunci %x : i32 to i8
  hoopl.right %narrow3 : i8
}

// A truncation of an extension: to the same width, a greater or a lesser
hoopl.rule "trunci-undoes-extsi" forall <i8, i32> (%x: i8) {
  %wide = arith.extsi %x : i8 to i32
  %narrow = arith.trunci %wide : i32 to i8
  hoopl.left %narrow : i8
  hoopl.right %x : i8
}
hoopl.rule "trunci-shortens-extsi" forall <i8, i16, i32> (%x: i8) {
  %wide = arith.extsi %x : i8 to i32
  %narrow = arith.trunci %wide : i32 to i16
  hoopl.left %narrow : i16
  %wide2 = arith.extsi %x : i8 to i16
  hoopl.right %wide2 : i16
}
hoopl.rule "trunci-outdoes-extsi" forall <i8, i16, i32> (%x: i16) {
  %wide = arith.extsi %x : i16 to i32
  %narrow = arith.trunci %wide : i32 to i8
  hoopl.left %narrow : i8
  %narrow2 = arith.trunci %x : i16 to i8
  hoopl.right %narrow2 : i8
}
hoopl.rule "trunci-undoes-extui" forall <i8, i32> (%x: i8) {
  %wide = arith.extui %x : i8 to i32
  %narrow = arith.trunci %wide : i32 to i8
  hoopl.left %narrow : i8
  hoopl.right %x : i8
}
hoopl.rule "trunci-shortens-extui" forall <i8, i16, i32> (%x: i8) {
  %wide = arith.extui %x : i8 to i32
  %narrow = arith.trunci %wide : i32 to i16
  hoopl.left %narrow : i16
  %wide2 = arith.extui %x : i8 to i16
  hoopl.right %wide2 : i16
}
hoopl.rule "trunci-outdoes-extui" forall <i8, i16, i32> (%x: i16) {
  %wide = arith.extui %x : i16 to i32
  %narrow = arith.trunci %wide : i32 to i8
  hoopl.left %narrow : i8
  %narrow2 = arith.trunci %x : i16 to i8
  hoopl.right %narrow2 : i8
}

// Bitwise ops and tests of equality work on the narrow values
hoopl.rule "andi-of-extsi" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extsi %x : i8 to i32
  %wide2 = arith.extsi %y : i8 to i32
  %both = arith.andi %wide, %wide2 : i32
  hoopl.left %both : i32
  %both2 = arith.andi %x, %y : i8
  %wide3 = arith.extsi %both2 : i8 to i32
  hoopl.right %wide3 : i32
}
hoopl.rule "andi-of-extui" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extui %x : i8 to i32
  %wide2 = arith.extui %y : i8 to i32
  %both = arith.andi %wide, %wide2 : i32
  hoopl.left %both : i32
  %both2 = arith.andi %x, %y : i8
  %wide3 = arith.extui %both2 : i8 to i32
  hoopl.right %wide3 : i32
}
hoopl.rule "ori-of-extsi" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extsi %x : i8 to i32
  %wide2 = arith.extsi %y : i8 to i32
  %either = arith.ori %wide, %wide2 : i32
  hoopl.left %either : i32
  %either2 = arith.ori %x, %y : i8
  %wide3 = arith.extsi %either2 : i8 to i32
  hoopl.right %wide3 : i32
}
hoopl.rule "ori-of-extui" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extui %x : i8 to i32
  %wide2 = arith.extui %y : i8 to i32
  %either = arith.ori %wide, %wide2 : i32
  hoopl.left %either : i32
  %either2 = arith.ori %x, %y : i8
  %wide3 = arith.extui %either2 : i8 to i32
  hoopl.right %wide3 : i32
}
hoopl.rule "xori-of-extsi" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extsi %x : i8 to i32
  %wide2 = arith.extsi %y : i8 to i32
  %flipped = arith.xori %wide, %wide2 : i32
  hoopl.left %flipped : i32
  %flipped2 = arith.xori %x, %y : i8
  %wide3 = arith.extsi %flipped2 : i8 to i32
  hoopl.right %wide3 : i32
}
hoopl.rule "xori-of-extui" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extui %x : i8 to i32
  %wide2 = arith.extui %y : i8 to i32
  %flipped = arith.xori %wide, %wide2 : i32
  hoopl.left %flipped : i32
  %flipped2 = arith.xori %x, %y : i8
  %wide3 = arith.extui %flipped2 : i8 to i32
  hoopl.right %wide3 : i32
}
hoopl.rule "eq-of-extsi" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extsi %x : i8 to i32
  %wide2 = arith.extsi %y : i8 to i32
  %test = arith.cmpi eq, %wide, %wide2 : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi eq, %x, %y : i8
  hoopl.right %test2 : i1
}
hoopl.rule "eq-of-extui" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extui %x : i8 to i32
  %wide2 = arith.extui %y : i8 to i32
  %test = arith.cmpi eq, %wide, %wide2 : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi eq, %x, %y : i8
  hoopl.right %test2 : i1
}
hoopl.rule "ne-of-extsi" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extsi %x : i8 to i32
  %wide2 = arith.extsi %y : i8 to i32
  %test = arith.cmpi ne, %wide, %wide2 : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi ne, %x, %y : i8
  hoopl.right %test2 : i1
}
hoopl.rule "ne-of-extui" forall <i8, i32> (%x: i8, %y: i8) {
  %wide = arith.extui %x : i8 to i32
  %wide2 = arith.extui %y : i8 to i32
  %test = arith.cmpi ne, %wide, %wide2 : i32
  hoopl.left %test : i1
  %test2 = arith.cmpi ne, %x, %y : i8
  hoopl.right %test2 : i1
}

// An extended boolean is not 0 if it is true
hoopl.rule "extsi-is-not-zero" forall <i32> (%p: i1) {
  %wide = arith.extsi %p : i1 to i32
  %zero = arith.constant 0 : i32
  %test = arith.cmpi ne, %wide, %zero : i32
  hoopl.left %test : i1
  hoopl.right %p : i1
}
hoopl.rule "extui-is-not-zero" forall <i32> (%p: i1) {
  %wide = arith.extui %p : i1 to i32
  %zero = arith.constant 0 : i32
  %test = arith.cmpi ne, %wide, %zero : i32
  hoopl.left %test : i1
  hoopl.right %p : i1
}

// A cast to index extends the sign itself
hoopl.rule "index-of-extsi" forall <i8, i32> (%x: i8) {
  %wide = arith.extsi %x : i8 to i32
  %cast = arith.index_cast %wide : i32 to index
  hoopl.left %cast : index
  %cast2 = arith.index_cast %x : i8 to index
  hoopl.right %cast2 : index
}

// To index and back, if index is at least as wide
hoopl.rule "index-and-back" forall <i32> (%x: i32) {
  %index = arith.index_cast %x : i32 to index
  %back = arith.index_cast %index : index to i32
  hoopl.left %back : i32
  %ones = arith.constant -1 : i32
  %width = math.ctpop %ones : i32
  %count = arith.index_cast %width : i32 to index
  %limit = arith.constant 64 : index
  %fits = arith.cmpi sle, %count, %limit : index
  hoopl.guard %fits
  hoopl.right %x : i32
}

// Where just the high bits are kept, it does not matter what is shifted in
hoopl.rule "trunci-of-shrsi" forall <i8, i32> (%x: i32, const %c: i32) {
  %shifted = arith.shrsi %x, %c : i32
  %narrow = arith.trunci %shifted : i32 to i8
  hoopl.left %narrow : i8
  %ones = arith.constant -1 : i32
  %few = arith.constant -1 : i8
  %mask = arith.extui %few : i8 to i32
  %left = arith.shrui %ones, %c : i32
  %exact = arith.cmpi eq, %left, %mask : i32
  hoopl.guard %exact
  %plain = arith.shrui %x, %c : i32
  %result = arith.trunci %plain : i32 to i8
  hoopl.right %result : i8
}

// A cast to the same type
hoopl.rule "bitcast-to-itself" forall <i32> (%x: i32) {
  %cast = arith.bitcast %x : i32 to i32
  hoopl.left %cast : i32
  hoopl.right %x : i32
}
