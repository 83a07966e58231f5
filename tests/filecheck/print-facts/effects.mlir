// RUN: opt-tool %s -p 'hoopl-print-facts{analysis=effects}' -o /dev/null | filecheck %s --match-full-lines

func.func private @putchar(i32) -> i32

// CHECK:      // effects of @scratch
// CHECK-NEXT: // no effects
func.func @scratch(%n: index) -> index {
  %one = arith.constant 1 : index
  %cells = memref.alloca() : memref<2xindex>
  scf.for %i = %one to %n step %one {
    memref.store %i, %cells[%one] : memref<2xindex>
  }
  %x = memref.load %cells[%one] : memref<2xindex>
  func.return %x : index
}

// CHECK:      // effects of @ping
// CHECK-NEXT: // no effects, may not return
func.func @ping(%n: index) {
  %x = func.call @scratch(%n) : (index) -> index
  func.call @pong(%x) : (index) -> ()
  func.return
}
func.func @pong(%n: index) {
  func.call @ping(%n) : (index) -> ()
  func.return
}

// CHECK:      // effects of @outer
// CHECK-NEXT: // reads, may fail
func.func @outer(%cell: memref<i1>) {
  func.call @check(%cell) : (memref<i1>) -> ()
  func.return
}
func.func @check(%cell: memref<i1>) {
  %x = memref.load %cell[] : memref<i1>
  cf.assert %x, "unset"
  func.return
}

// CHECK:      // effects of @prints
// CHECK-NEXT: // reads, writes, may fail, may not return
func.func @prints(%c: i32) {
  %x = func.call @putchar(%c) : (i32) -> i32
  func.return
}
