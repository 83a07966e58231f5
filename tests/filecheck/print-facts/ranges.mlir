// RUN: opt-tool %s -p 'hoopl-print-facts{analysis=ranges}' --check-laws --run | filecheck %s

// CHECK-LABEL: // ranges of @main
func.func @main() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %hundred = arith.constant 100 : i64
  // CHECK: // ^for1.0(%k, %last) | %last: [0, 99] | {%k: [0, 99]}
  %k_last = scf.for %k = %zero to %hundred step %one iter_args(%last = %zero) -> (i64) : i64 {
    scf.yield %k : i64
  }
  // CHECK: // ^while2.1(%w) | %w: [0, 99]
  %w_last = scf.while (%v = %zero) : (i64) -> i64 {
    %below = arith.cmpi slt, %v, %hundred : i64
    scf.condition(%below) %v : i64
  } do {
  ^bb0(%w: i64):
    %u = arith.addi %w, %one : i64
    scf.yield %u : i64
  }
  cf.br ^head(%zero : i64)
  // CHECK: // ^head(%i) | %i: [0, 100]
^head(%i: i64):
  %more = arith.cmpi slt, %i, %hundred : i64
  cf.cond_br %more, ^body, ^done
  // CHECK: // ^body | {%i: [0, 99]
^body:
  %next = arith.addi %i, %one : i64
  cf.br ^head(%next : i64)
^done:
  // CHECK: %result: [200, 200]
  %result = arith.addi %i, %w_last : i64
  func.return %result : i64
}
// CHECK: // exit
// CHECK-NEXT: 200
