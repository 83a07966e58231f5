// RUN: opt-tool %s | opt-tool | filecheck %s
// RUN: opt-tool %s --print-op-generic | xdsl-opt | filecheck %s
// RUN: opt-tool %s --run --args 9 | filecheck %s --check-prefix RAN
// RUN: opt-tool %s -t proc | opt-tool -f proc --run --args 9 | filecheck %s --check-prefix RAN

hoopl.proc @main(%a: i64) -> (i64, i1) attributes {params = ["a"]} {
  hoopl.label "start"
  %x = hoopl.declare "x" : !hoopl.var<i64>
  hoopl.set %x, %a : i64
  %two = arith.constant 2 : i64
  %half = hoopl.div %a, %two
  hoopl.store %two, %half
  %more = arith.cmpi sgt, %a, %two : i64
  hoopl.cond %more, ^recurse, ^done(%a, %two : i64, i64)
^recurse:
  %word = hoopl.load %two
  %r, %b = hoopl.call @main(%word) goto ^after(%half : i64) : (i64) -> (i64, i1)
^after(%kept: i64):
  hoopl.goto ^done(%r, %kept : i64, i64)
^done(%p: i64, %q: i64):
  %old = hoopl.get %x : i64
  %sum = arith.addi %p, %q : i64
  %result = arith.addi %sum, %old : i64
  hoopl.return %result, %more : i64, i1
}
// CHECK:      hoopl.proc @main(%a: i64) -> (i64, i1) attributes {params = ["a"]} {
// CHECK-NEXT:   hoopl.label "start"
// CHECK-NEXT:   %x = hoopl.declare "x" : !hoopl.var<i64>
// CHECK-NEXT:   hoopl.set %x, %a : i64
// CHECK:        %half = hoopl.div %a, %two
// CHECK-NEXT:   hoopl.store %two, %half
// CHECK:        hoopl.cond %more, ^recurse, ^done(%a, %two : i64, i64)
// CHECK:        %word = hoopl.load %two
// CHECK-NEXT:   %r, %b = hoopl.call @main(%word) goto ^after(%half : i64) : (i64) -> (i64, i1)
// CHECK:        hoopl.goto ^done(%r, %kept : i64, i64)
// CHECK:        %old = hoopl.get %x : i64
// CHECK:        hoopl.return %result, %more : i64, i1
// RAN:      25
// RAN-NEXT: True
