// RUN: opt-tool %s -p hoopl-to-llvm | opt-tool --run | filecheck %s

// CHECK:      -4
// CHECK-NEXT: 3
// CHECK-NEXT: -0.0
// CHECK-NEXT: 6.0
// CHECK-NEXT: 3.0
func.func @main() -> (i32, i32, f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() {alignment = 16} : memref<32xi8>

  %a = arith.constant dense<[-7, 7, 9, 0]> : vector<4xi32>
  %two = arith.constant dense<2> : vector<4xi32>
  %three = arith.constant dense<3> : vector<4xi32>
  %halves = arith.floordivsi %a, %two : vector<4xi32>
  %capped = arith.minsi %halves, %three : vector<4xi32>
  %integer_cell = memref.view %bytes[%c0][] : memref<32xi8> to memref<vector<4xi32>>
  memref.store %capped, %integer_cell[] : memref<vector<4xi32>>

  %x = arith.constant dense<[0.0, -0.0, 4.0, 9.0]> : vector<4xf32>
  %root = math.sqrt %x : vector<4xf32>
  %twice = arith.addf %root, %root : vector<4xf32>
  %real_cell = memref.view %bytes[%c16][] : memref<32xi8> to memref<vector<4xf32>>
  memref.store %twice, %real_cell[] : memref<vector<4xf32>>

  %cube = arith.constant 27.0 : bf16
  %side = math.cbrt %cube : bf16
  %wide = arith.extf %side : bf16 to f32

  %integers = memref.view %bytes[%c0][] : memref<32xi8> to memref<4xi32>
  %reals = memref.view %bytes[%c16][] : memref<32xi8> to memref<4xf32>
  %r0 = memref.load %integers[%c0] : memref<4xi32>
  %r1 = memref.load %integers[%c2] : memref<4xi32>
  %r2 = memref.load %reals[%c1] : memref<4xf32>
  %r3 = memref.load %reals[%c3] : memref<4xf32>
  func.return %r0, %r1, %r2, %r3, %wide : i32, i32, f32, f32, f32
}
