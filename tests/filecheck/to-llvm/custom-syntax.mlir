// RUN: opt-tool %s --run | filecheck %s
// RUN: opt-tool %s -p hoopl-optimize | opt-tool --run | filecheck %s

// These ops are written as MLIR prints them. xDSL itself reads them only in the generic form.
memref.global "private" constant @primes : memref<2x2xi64> = dense<[[2, 3], [5, 7]]> {alignment = 16 : i64}
memref.global @total : memref<i64> = uninitialized

func.func @main() -> (i64, i64, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %unit = arith.constant 1 : i64
  %primes = memref.get_global @primes : memref<2x2xi64>
  %total = memref.get_global @total : memref<i64>
  %copy = memref.alloca() : memref<2x2xi64>
  memref.copy %primes, %copy : memref<2x2xi64> to memref<2x2xi64>
  %view = memref.cast %copy : memref<2x2xi64> to memref<?x?xi64>
  memref.store %unit, %total[] : memref<i64>
  scf.parallel (%i) = (%zero) to (%two) step (%one) {
    %x = memref.load %view[%i, %i] : memref<?x?xi64>
    %old = memref.atomic_rmw addi %x, %total[] : (i64, memref<i64>) -> i64
  }
  %product = scf.parallel (%i, %j) = (%zero, %zero) to (%two, %two) step (%one, %one) init (%unit) -> i64 {
    %x = memref.load %view[%i, %j] : memref<?x?xi64>
    scf.reduce(%x : i64) {
    ^bb0(%a: i64, %b: i64):
      %both = arith.muli %a, %b : i64
      scf.reduce.return %both : i64
    }
  }
  %sum = memref.load %total[] : memref<i64>
  %rank = memref.rank %view : memref<?x?xi64>
  return %sum, %product, %rank : i64, i64, index
}
// CHECK:      10
// CHECK-NEXT: 210
// CHECK-NEXT: 2
