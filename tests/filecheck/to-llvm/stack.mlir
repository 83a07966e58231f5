// RUN: opt-tool %s --split-input-file --run --jit-opt 0 | filecheck %s
// RUN: opt-tool %s --split-input-file -p hoopl-optimize --run --jit-opt 0 | filecheck %s

// A callee keeps the buffer of one trip for the next, so the trips cannot share one.
func.func private @printI64(i64)
func.func private @printNewline()
func.func private @keep(%s: memref<memref<2xi64>>, %m: memref<2xi64>) {
  memref.store %m, %s[] : memref<memref<2xi64>>
  return
}
func.func @main() {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %s = memref.alloca() : memref<memref<2xi64>>
  %f = memref.alloca() : memref<2xi64>
  memref.store %c3, %f[%i0] : memref<2xi64>
  func.call @keep(%s, %f) : (memref<memref<2xi64>>, memref<2xi64>) -> ()
  %r = scf.while (%i = %c0) : (i64) -> i64 {
    %c = arith.cmpi slt, %i, %c3 : i64
    scf.condition(%c) %i : i64
  } do {
  ^b(%i: i64):
    %m = memref.alloca() : memref<2xi64>
    memref.store %i, %m[%i0] : memref<2xi64>
    %p = memref.load %s[] : memref<memref<2xi64>>
    %v = memref.load %p[%i0] : memref<2xi64>
    func.call @printI64(%v) : (i64) -> ()
    func.call @printNewline() : () -> ()
    func.call @keep(%s, %m) : (memref<memref<2xi64>>, memref<2xi64>) -> ()
    %j = arith.addi %i, %c1 : i64
    scf.yield %j : i64
  }
  return
}
// CHECK:      3
// CHECK-NEXT: 0
// CHECK-NEXT: 1

// -----

// Only the deepest call needs the buffer. In every frame it would overflow the stack.
func.func private @printI64(i64)
func.func private @printNewline()
func.func @f(%n: i64, %k: index) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %z = arith.cmpi sle, %n, %c0 : i64
  %r = scf.if %z -> i64 {
    %s = scf.for %i = %i0 to %i1 step %i1 iter_args(%a = %c0) -> i64 {
      %m = memref.alloca() : memref<4096xi64>
      memref.store %c1, %m[%k] : memref<4096xi64>
      %v = memref.load %m[%i0] : memref<4096xi64>
      scf.yield %v : i64
    }
    scf.yield %s : i64
  } else {
    %p = arith.subi %n, %c1 : i64
    %q = func.call @f(%p, %k) : (i64, index) -> i64
    %t = arith.subi %n, %q : i64
    scf.yield %t : i64
  }
  return %r : i64
}
func.func @main() {
  %c1000 = arith.constant 1000 : i64
  %i0 = arith.constant 0 : index
  %s = func.call @f(%c1000, %i0) : (i64, index) -> i64
  func.call @printI64(%s) : (i64) -> ()
  func.call @printNewline() : () -> ()
  return
}
// CHECK-NEXT: 501

// -----

// An unranked result holds stack until @w returns, so @w cannot be inlined into the loop.
func.func private @printI64(i64)
func.func private @printNewline()
func.func private @erase(%m: memref<?xi64>) -> memref<*xi64> attributes {hoopl.noinline} {
  %u = memref.cast %m : memref<?xi64> to memref<*xi64>
  return %u : memref<*xi64>
}
func.func private @w(%m: memref<?xi64>) -> index {
  %i0 = arith.constant 0 : index
  %u = func.call @erase(%m) : (memref<?xi64>) -> memref<*xi64>
  %r = memref.dim %u, %i0 : memref<*xi64>
  return %r : index
}
func.func @main() {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %i1000000 = arith.constant 1000000 : index
  %s = scf.for %i = %i0 to %i1000000 step %i1 iter_args(%a = %i0) -> index {
    %m = memref.alloc(%i1) : memref<?xi64>
    %d = func.call @w(%m) : (memref<?xi64>) -> index
    memref.dealloc %m : memref<?xi64>
    %b = arith.addi %a, %d : index
    scf.yield %b : index
  }
  %r = arith.index_cast %s : index to i64
  func.call @printI64(%r) : (i64) -> ()
  func.call @printNewline() : () -> ()
  return
}
// CHECK-NEXT: 1000000

// -----

// The cast reads a descriptor, which is there only behind the guard.
func.func private @printI64(i64)
func.func private @printNewline()
func.func @f(%has: i1, %n: index, %m: memref<?xi64>) attributes {hoopl.noinline} {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %slot = memref.alloca() : memref<memref<*xi64>>
  scf.if %has {
    %u = memref.cast %m : memref<?xi64> to memref<*xi64>
    memref.store %u, %slot[] : memref<memref<*xi64>>
  }
  scf.for %i = %i0 to %n step %i1 {
    scf.if %has {
      %u = memref.load %slot[] : memref<memref<*xi64>>
      %r = memref.cast %u : memref<*xi64> to memref<?xi64>
      %v = memref.load %r[%i] : memref<?xi64>
      func.call @printI64(%v) : (i64) -> ()
      func.call @printNewline() : () -> ()
    }
  }
  return
}
func.func @main() {
  %i1 = arith.constant 1 : index
  %g = memref.get_global @no : memref<i1>
  %no = memref.load %g[] : memref<i1>
  %m = memref.alloc(%i1) : memref<?xi64>
  func.call @f(%no, %i1, %m) : (i1, index, memref<?xi64>) -> ()
  return
}
memref.global "private" @no : memref<i1> = dense<false>
// CHECK-NOT:  {{.}}
