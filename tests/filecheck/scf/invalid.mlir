// RUN: opt-tool %s --split-input-file --verify-diagnostics -p hoopl-to-llvm | filecheck %s

func.func @f(%c: i1) -> i64 {
  // CHECK: invalid.mlir:5:{{[0-9]+}}: error: 'scf.yield': it passes (i1), but 'scf.if' needs (i64)
  %x = scf.if %c -> (i64) { scf.yield %c : i1 } else { scf.yield %c : i1 }
  func.return %x : i64
}

// -----
func.func @f(%c: i1) {
  scf.if %c {
    // CHECK: invalid.mlir:13:5: error: cannot lower 'test.op'
    "test.op"() : () -> ()
  }
  func.return
}

// -----
func.func @f(%n: i8) {
  // CHECK: error: 'scf.for': unsigned bounds are not supported
  "scf.for"(%n, %n, %n) ({ ^bb0(%i: i8): scf.yield }) {unsignedCmp} : (i8, i8, i8) -> ()
  func.return
}
