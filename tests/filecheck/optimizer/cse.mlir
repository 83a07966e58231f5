// RUN: opt-tool %s -p hoopl-cse | filecheck %s
// RUN: opt-tool %s -p hoopl-cse --run --jit-opt 0 --args 5 | filecheck %s --check-prefix OUT

// The product dominates its twin. The difference, in one arm, does not. %same only ever holds %a.
func.func @values(%c: i1, %a: i64, %b: i64) -> i64 {
  %product = arith.muli %a, %b : i64
  cf.cond_br %c, ^arm, ^join(%a : i64)
^arm:
  %early = arith.subi %a, %b : i64
  cf.br ^join(%a : i64)
^join(%same: i64):
  %twin = arith.muli %b, %same : i64
  %late = arith.subi %a, %b : i64
  %result = arith.addi %twin, %late : i64
  func.return %result : i64
}
// CHECK-LABEL: @values
// CHECK:       ^join:
// CHECK-NEXT:  %late = arith.subi
// CHECK-NEXT:  arith.addi %product, %late

// m[i + 1] is not m[i]. The first store is overwritten before anything can read it.
func.func @neighbours(%m: memref<4xi64>, %i: index, %x: i64) -> i64 {
  %one = arith.constant 1 : index
  %j = arith.addi %i, %one : index
  %twice = arith.addi %x, %x : i64
  memref.store %x, %m[%i] : memref<4xi64>
  memref.store %twice, %m[%i] : memref<4xi64>
  memref.store %x, %m[%j] : memref<4xi64>
  cf.br ^later
^later:
  %result = memref.load %m[%i] : memref<4xi64>
  func.return %result : i64
}
// CHECK-LABEL: @neighbours
// CHECK-NOT:   memref.store %x, %m[%i]
// CHECK:       memref.store %twice, %m[%i]
// CHECK-NOT:   memref.load
// CHECK:       func.return %twice

// Two parameters may be one buffer.
func.func @aliases(%m: memref<4xi64>, %n: memref<4xi64>, %i: index, %x: i64) -> i64 {
  %seven = arith.constant 7 : i64
  memref.store %x, %m[%i] : memref<4xi64>
  memref.store %seven, %n[%i] : memref<4xi64>
  %result = memref.load %m[%i] : memref<4xi64>
  func.return %result : i64
}
// CHECK-LABEL: @aliases
// CHECK:       memref.store %x
// CHECK:       %result = memref.load

// No call can reach a buffer whose address is never given out, and nothing reads it afterwards.
func.func @own(%m: memref<4xi64>, %i: index, %x: i64) -> i64 {
  %own = memref.alloca() : memref<4xi64>
  memref.store %x, %own[%i] : memref<4xi64>
  %unused = func.call @aliases(%m, %m, %i, %x) : (memref<4xi64>, memref<4xi64>, index, i64) -> i64
  %result = memref.load %own[%i] : memref<4xi64>
  func.return %result : i64
}
// CHECK-LABEL: @own
// CHECK-NOT:   memref.store
// CHECK:       func.return %x

func.func @main(%n: i64) -> (i64, i64, i64, i64) {
  %true = arith.constant true
  %i = arith.constant 2 : index
  %m = memref.alloca() : memref<4xi64>
  %a = func.call @values(%true, %n, %n) : (i1, i64, i64) -> i64
  %b = func.call @neighbours(%m, %i, %n) : (memref<4xi64>, index, i64) -> i64
  %c = func.call @aliases(%m, %m, %i, %n) : (memref<4xi64>, memref<4xi64>, index, i64) -> i64
  %d = func.call @own(%m, %i, %n) : (memref<4xi64>, index, i64) -> i64
  func.return %a, %b, %c, %d : i64, i64, i64, i64
}
// OUT:      {{^}}25{{$}}
// OUT-NEXT: {{^}}10{{$}}
// OUT-NEXT: {{^}}7{{$}}
// OUT-NEXT: {{^}}5{{$}}
