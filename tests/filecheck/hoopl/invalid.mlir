// RUN: opt-tool %s --split-input-file --verify-diagnostics | filecheck %s

hoopl.proc @f() {
  %0 = arith.constant 0 : i64
  // CHECK: invalid.mlir:6:3: error: {{.*}}'hoopl.label' is C/O, so it must come first in its block
  hoopl.label "late"
  hoopl.return
}

// -----
hoopl.proc @f() {
  // CHECK: invalid.mlir:13:3: error: {{.*}}must come last in its block
  hoopl.return
  hoopl.return
}

// -----
hoopl.proc @f() {
  // CHECK: error: 'hoopl.declare' is O/O, so it cannot end a block
  %x = hoopl.declare "x" : !hoopl.var<i64>
}

// -----
hoopl.proc @f() {
  // CHECK: error: {{.*}}a variable can only be read and set, but 'test.op' uses it
  %x = hoopl.declare "x" : !hoopl.var<i64>
  "test.op"(%x) : (!hoopl.var<i64>) -> ()
  hoopl.return
}

// -----
hoopl.proc @f(%a: i64) -> i1 {
  // CHECK: error: 'hoopl.return': it returns (i64), but the function's type says (i1)
  hoopl.return %a : i64
}

// -----
hoopl.proc @f(%a: i64) {
  // CHECK: error: 'hoopl.call': it passes (), but @f takes (i64)
  hoopl.call @f() goto ^next : () -> ()
^next:
  hoopl.return
}
