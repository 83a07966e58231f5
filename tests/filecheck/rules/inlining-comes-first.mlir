// RUN: opt-tool %s -p 'hoopl-rules{inline=true}' --dump-rule-firings --check-rule fuse 2>&1 | filecheck %s --check-prefix LOST
// RUN: sed 's|// MARK|attributes {hoopl.noinline = "[1]"}|' %s > %t.mlir
// RUN: opt-tool %t.mlir -p 'hoopl-rules{inline=true}' --dump-rule-rewrites 2>&1 | filecheck %s --check-prefix FIRES
// RUN: opt-tool %t.mlir -p 'hoopl-rules{inline=true}' --run --args 7 | filecheck %s --check-prefix RESULT
// RUN: opt-tool %s --run --args 7 | filecheck %s --check-prefix RESULT
// RESULT: 42

// The inner call is an operand, so it is simplified first: it is inlined, and the rule has nothing to match.
// With a phase on @double, the rule gets its turn.
hoopl.rule "fuse" forall (%x: i64) {
  %doubled = func.call @double(%x) : (i64) -> i64
  %tripled = func.call @triple(%doubled) : (i64) -> i64
  hoopl.left %tripled : i64
  %fused = func.call @times_six(%x) : (i64) -> i64
  hoopl.right %fused : i64
}

func.func @double(%x: i64) -> i64 // MARK
{
  %y = arith.addi %x, %x : i64
  func.return %y : i64
}

func.func @triple(%x: i64) -> i64 attributes {hoopl.noinline} {
  %three = arith.constant 3 : i64
  %y = arith.muli %x, %three : i64
  func.return %y : i64
}

func.func @times_six(%x: i64) -> i64 attributes {hoopl.noinline} {
  %six = arith.constant 6 : i64
  %y = arith.muli %x, %six : i64
  func.return %y : i64
}

func.func @main(%n: i64) -> i64 {
  %a = func.call @double(%n) : (i64) -> i64
  %b = func.call @triple(%a) : (i64) -> i64
  func.return %b : i64
}

// LOST:      :10:1: warning: the rule 'fuse' may never fire, because @double may be inlined first. Mark @double with hoopl.noinline = "[1]"
// LOST-NEXT: :10:1: remark: the rule 'fuse' fired 0 times; @double was inlined
// LOST-NEXT: :38:3: remark: the rule 'fuse' did not fire here: %y does not come from a call of @double
// LOST:      func @main
// LOST-NEXT:   arith.addi %n, %n
// LOST-NEXT:   func.call @triple

// FIRES:      :38:3: remark: the rule 'fuse' fired in @main, in the initial phase
// FIRES-NEXT:   before: %a = func.call @double(%n) : (i64) -> i64; %b = func.call @triple(%a)
// FIRES-NEXT:   after:  %t0 = func.call @times_six(%n)
// FIRES-NEXT: builtin.module
// FIRES:      func @main
// FIRES-NEXT:   %b = func.call @times_six(%n)
// FIRES-NEXT:   func.return %b
