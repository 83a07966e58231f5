// RUN: opt-tool %s -p hoopl-rules --check-rule undo 2>&1 | filecheck %s
// RUN: opt-tool %s -p hoopl-rules --run | filecheck %s --check-prefix RESULT --match-full-lines
// RESULT: (!)()()

// The author says that a close undoes an open.
hoopl.rule "undo" forall (%x: i32) {
  %opened = func.call @open(%x) : (i32) -> i32
  func.call @close(%opened) : (i32) -> ()
  hoopl.left
  hoopl.right
}

func.func private @putchar(i32) -> i32

func.func @open(%x: i32) -> i32 {
  %c = arith.constant 40 : i32
  %r = func.call @putchar(%c) : (i32) -> i32
  func.return %x : i32
}

func.func @close(%x: i32) {
  %c = arith.constant 41 : i32
  %r = func.call @putchar(%c) : (i32) -> i32
  func.return
}

func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %bang = arith.constant 33 : i32
  // CHECK: the rule 'undo' fired 2 times
  %a = func.call @open(%zero) : (i32) -> i32
  %b = func.call @open(%bang) : (i32) -> i32
  func.call @close(%b) : (i32) -> ()
  func.call @close(%a) : (i32) -> ()
  // CHECK-NEXT: did not fire here: the effects of '%c = func.call @open{{.*}}' would cross those of '%d = func.call @putchar
  %c = func.call @open(%zero) : (i32) -> i32
  %d = func.call @putchar(%bang) : (i32) -> i32
  func.call @close(%c) : (i32) -> ()
  // CHECK-NEXT: did not fire here: '%e = func.call @open{{.*}}' is in another block
  %e = func.call @open(%zero) : (i32) -> i32
  cf.br ^next
^next:
  func.call @close(%e) : (i32) -> ()
  // CHECK-NEXT: did not fire here: '%f = func.call @open{{.*}}' has other uses
  %f = func.call @open(%zero) : (i32) -> i32
  func.call @close(%f) : (i32) -> ()
  func.return %f : i32
}
