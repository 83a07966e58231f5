// RUN: opt-tool %s -p hoopl-optimize | filecheck %s
// RUN: opt-tool %s -p hoopl-optimize --run --jit-opt 0 --args 10 | filecheck %s --check-prefix OUT
// RUN: opt-tool %s -p 'hoopl-optimize{inline=false}' | filecheck %s --check-prefix APART
// RUN: opt-tool %s -p hoopl-optimize --fuel 0 | filecheck %s --check-prefix UNFUELLED
// RUN: opt-tool %s -p hoopl-optimize --trace --check-laws 2>&1 | filecheck %s --check-prefix TRACE

func.func private @square(%cell: memref<i64>) {
  %x = memref.load %cell[] : memref<i64>
  %product = arith.muli %x, %x : i64
  memref.store %product, %cell[] : memref<i64>
  func.return
}

// Inlining keeps the cell from escaping, so it becomes a value. What is left is one rotated loop.
func.func @main(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %cell = memref.alloca() : memref<i64>
  %sum = scf.for %i = %zero to %n step %one iter_args(%old = %zero) -> (i64) : i64 {
    memref.store %i, %cell[] : memref<i64>
    func.call @square(%cell) : (memref<i64>) -> ()
    %term = memref.load %cell[] : memref<i64>
    %same = arith.muli %term, %one : i64
    %new = arith.addi %old, %same : i64
    scf.yield %new : i64
  }
  func.return %sum : i64
}
// CHECK-NOT:  {{@square|memref}}
// CHECK:      ^[[BODY:[a-z0-9_]+]](%{{.*}}: i64, %{{.*}}: i64):
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.cmpi
// CHECK-NEXT: cf.cond_br %{{.*}}, ^[[BODY]]

// APART:     func.call @square
// UNFUELLED: scf.for
// UNFUELLED: arith.muli %term, %one
// TRACE:     edit {{.*}} (flatten the function)
// OUT:      {{^}}285{{$}}
