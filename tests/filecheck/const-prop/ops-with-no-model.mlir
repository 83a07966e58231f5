// RUN: opt-tool %s --allow-unregistered-dialect -p %both | filecheck %s

// A cell that a region uses is not a variable, and the region is left alone.
func.func @region() -> i64 {
  %one = arith.constant 1 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %one, %cell[] : memref<i64>
  %unused = "some.loop"() ({
    %two = arith.addi %one, %one : i64
    memref.store %two, %cell[] : memref<i64>
    "some.yield"() : () -> ()
  }) : () -> i64
  %value = memref.load %cell[] : memref<i64>
  func.return %value : i64
}
// CHECK-LABEL: @region
// CHECK:       memref.store %one
// CHECK:       %unused = "some.loop"
// CHECK:       %two = arith.addi %one, %one
// CHECK:       %value = memref.load

// Nothing is known of what such a terminator passes.
func.func @terminator(%c: i1) -> i64 {
  %one = arith.constant 1 : i64
  cf.cond_br %c, ^join(%one, %one : i64, i64), ^odd
^odd:
  "some.branch"(%one)[^join] : (i64) -> ()
^join(%x: i64, %dead: i64):
  func.return %x : i64
}
// CHECK-LABEL: @terminator
// CHECK:       ^join(%x: i64, %dead: i64):
// CHECK-NEXT:  func.return %x
