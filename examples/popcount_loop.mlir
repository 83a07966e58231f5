// The first count folds to 0. The second is in a region that allows one block, so its loop is enclosed.
func.func @main(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %none = math.ctpop %zero : i64
  %positive = arith.cmpi sgt, %n, %none : i64
  %bits = scf.if %positive -> (i64) {
    %count = math.ctpop %n : i64
    scf.yield %count : i64
  } else {
    scf.yield %none : i64
  }
  func.return %bits : i64
}
