// RUN: opt-tool %s -p hoopl-rules --dump-rule-firings -o /dev/null 2>&1 | filecheck %s
// RUN: opt-tool %s -p hoopl-rules --run --args 5 | filecheck %s --check-prefix RESULT --match-full-lines
// RESULT: 6

// On the first trip %i appears to be 0, so add-zero fires on %sum. That guess is taken back.
func.func @main(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  cf.br ^head(%zero, %one : i64, i64)
^head(%i: i64, %k: i64):
  %sum = arith.addi %n, %i : i64
  %step = arith.muli %n, %k : i64
  %done = arith.cmpi sgt, %sum, %step : i64
  %next = arith.addi %i, %one : i64
  cf.cond_br %done, ^out, ^head(%next, %k : i64, i64)
^out:
  func.return %sum : i64
}
// CHECK:     :12:3: remark: the rule 'multiply-by-one' fired in @main
// CHECK-NOT: remark
