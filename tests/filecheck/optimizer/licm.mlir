// RUN: opt-tool %s -p hoopl-licm | filecheck %s
// RUN: opt-tool %s -p hoopl-licm --run --jit-opt 0 --args 3,0 | filecheck %s --check-prefix OUT

// The product leaves both loops at once.
func.func @nested(%n: i64, %k: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %outer = scf.for %i = %zero to %n step %one iter_args(%a = %zero) -> (i64) : i64 {
    %inner = scf.for %j = %zero to %one step %one iter_args(%b = %a) -> (i64) : i64 {
      %square = arith.muli %k, %k : i64
      %new = arith.addi %b, %square : i64
      scf.yield %new : i64
    }
    scf.yield %inner : i64
  }
  func.return %outer : i64
}
// CHECK-LABEL: @nested
// CHECK:       %square = arith.muli
// CHECK-NEXT:  %outer = scf.for

// This loop may have no trips, and then the division must not run.
func.func @guarded(%n: i64, %k: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  cf.br ^head(%zero : i64)
^head(%i: i64):
  %more = arith.cmpi slt, %i, %n : i64
  cf.cond_br %more, ^body, ^done
^body:
  %step = arith.divsi %k, %n : i64
  %next = arith.addi %i, %step : i64
  cf.br ^head(%next : i64)
^done:
  func.return %i : i64
}
// CHECK-LABEL: @guarded
// CHECK:       ^body:
// CHECK-NEXT:  arith.divsi

// This one is sure to run its body. It stores m[1] and never m[0].
func.func @sure(%m: memref<2xi64>, %n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %first = arith.constant 0 : index
  %second = arith.constant 1 : index
  cf.br ^body(%zero : i64)
^body(%i: i64):
  %fixed = memref.load %m[%first] : memref<2xi64>
  %old = memref.load %m[%second] : memref<2xi64>
  %new = arith.addi %old, %fixed : i64
  memref.store %new, %m[%second] : memref<2xi64>
  %next = arith.addi %i, %one : i64
  %more = arith.cmpi slt, %next, %n : i64
  cf.cond_br %more, ^body(%next : i64), ^done
^done:
  func.return %new : i64
}
// CHECK-LABEL: @sure
// CHECK:       %fixed = memref.load
// CHECK:       ^body(%i:
// CHECK-NEXT:  %old = memref.load

func.func @main(%n: i64, %zero: i64) -> (i64, i64, i64) {
  %first = arith.constant 0 : index
  %second = arith.constant 1 : index
  %m = memref.alloca() : memref<2xi64>
  memref.store %n, %m[%first] : memref<2xi64>
  memref.store %zero, %m[%second] : memref<2xi64>
  %a = func.call @nested(%n, %n) : (i64, i64) -> i64
  %b = func.call @guarded(%zero, %n) : (i64, i64) -> i64
  %c = func.call @sure(%m, %n) : (memref<2xi64>, i64) -> i64
  func.return %a, %b, %c : i64, i64, i64
}
// OUT:      {{^}}27{{$}}
// OUT-NEXT: {{^}}0{{$}}
// OUT-NEXT: {{^}}9{{$}}
