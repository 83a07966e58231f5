// RUN: opt-tool %s --run | filecheck %s
// RUN: opt-tool %s -p hoopl-optimize --run | filecheck %s
// A field keeps its object alive after the holder has been given others, and two new objects stay two.
// CHECK:      7
// CHECK-NEXT: 3
// CHECK-NEXT: 5
hoopl.proc @main() -> (i64, i64, i64) {
  %seven = arith.constant 7 : i64
  %inner = hoopl.new 5 (%seven : i64)
  %twin = hoopl.new 5 (%seven : i64)
  %outer = hoopl.new 2 (%seven, %inner : i64, !hoopl.ref)
  %number, %kept = hoopl.fields %outer : i64, !hoopl.ref
  hoopl.renew %outer as 3
  %value = hoopl.fields %kept : i64
  hoopl.renew %kept as 9
  %tag = hoopl.tag %outer
  %other = hoopl.tag %twin
  hoopl.return %value, %tag, %other : i64, i64, i64
}
