// RUN: opt-tool %s -t proc --split-input-file --verify-diagnostics | filecheck %s

// CHECK: error: the .proc language cannot express 'func.func'
func.func private @f()

// -----
hoopl.proc @f(%a: i64) -> i64 {
  // CHECK: error: the .proc language cannot express 'arith.divsi'
  %q = arith.divsi %a, %a : i64
  hoopl.return %q : i64
}

// -----
hoopl.proc @f(%a: i64) -> i1 {
  // CHECK: error: the .proc language cannot express 'arith.cmpi' with the predicate ult on i64
  %less = arith.cmpi ult, %a, %a : i64
  hoopl.return %less : i1
}

// -----
// CHECK: error: the .proc language cannot express 'hoopl.proc' with the type f32
hoopl.proc @f(%a: f32) {
  hoopl.return
}
