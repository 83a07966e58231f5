// RUN: opt-tool %s | opt-tool --run | filecheck %s
// RUN: opt-tool %s -p hoopl-to-llvm | xdsl-opt | opt-tool --run | filecheck %s

// xDSL alone reads the first as 9.2e18, prints the second as a splat, and gives two values one name.
"memref.global"() <{sym_name = "inf", sym_visibility = "private", type = memref<2xf64>, initial_value = dense<[1.0, 0x7FF0000000000000]> : tensor<2xf64>}> : () -> ()
"memref.global"() <{sym_name = "zeros", sym_visibility = "private", type = memref<2xf32>, initial_value = dense<[0.0, -0.0]> : tensor<2xf32>}> : () -> ()

func.func @main() -> (f64, f32) {
  %x = arith.constant 1 : index
  %x_1 = memref.get_global @inf : memref<2xf64>
  %x_1_2 = memref.get_global @zeros : memref<2xf32>
  %a = memref.load %x_1[%x] : memref<2xf64>
  %b = memref.load %x_1_2[%x] : memref<2xf32>
  func.return %a, %b : f64, f32
}
// CHECK:      inf
// CHECK-NEXT: -0.0
