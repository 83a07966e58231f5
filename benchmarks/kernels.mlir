// The loops of kernels.c.

func.func @matrix_product(%a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?x?xf64>
  %depth = memref.dim %a, %c1 : memref<?x?xf64>
  %m = memref.dim %b, %c1 : memref<?x?xf64>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %k = %c0 to %depth step %c1 {
      %scale = memref.load %a[%i, %k] : memref<?x?xf64>
      scf.for %j = %c0 to %m step %c1 {
        %x = memref.load %b[%k, %j] : memref<?x?xf64>
        %old = memref.load %c[%i, %j] : memref<?x?xf64>
        %product = arith.mulf %scale, %x : f64
        %new = arith.addf %old, %product : f64
        memref.store %new, %c[%i, %j] : memref<?x?xf64>
      }
    }
  }
  func.return
}

func.func @stencil(%first: memref<?x?xf64>, %second: memref<?x?xf64>, %steps: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %quarter = arith.constant 0.25 : f64
  %n = memref.dim %first, %c0 : memref<?x?xf64>
  %m = memref.dim %first, %c1 : memref<?x?xf64>
  %last_row = arith.subi %n, %c1 : index
  %last_column = arith.subi %m, %c1 : index
  %ends:2 = scf.for %t = %c0 to %steps step %c1 iter_args(%from = %first, %to = %second)
      -> (memref<?x?xf64>, memref<?x?xf64>) {
    scf.for %i = %c1 to %last_row step %c1 {
      scf.for %j = %c1 to %last_column step %c1 {
        %above = arith.subi %i, %c1 : index
        %below = arith.addi %i, %c1 : index
        %left = arith.subi %j, %c1 : index
        %right = arith.addi %j, %c1 : index
        %north = memref.load %from[%above, %j] : memref<?x?xf64>
        %south = memref.load %from[%below, %j] : memref<?x?xf64>
        %west = memref.load %from[%i, %left] : memref<?x?xf64>
        %east = memref.load %from[%i, %right] : memref<?x?xf64>
        %two = arith.addf %north, %south : f64
        %three = arith.addf %two, %west : f64
        %four = arith.addf %three, %east : f64
        %mean = arith.mulf %four, %quarter : f64
        memref.store %mean, %to[%i, %j] : memref<?x?xf64>
      }
    }
    scf.yield %to, %from : memref<?x?xf64>, memref<?x?xf64>
  }
  func.return
}

func.func @sieve(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %false = arith.constant false
  %is_prime = memref.alloc(%n) : memref<?xi1>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %true, %is_prime[%i] : memref<?xi1>
  }
  %total = scf.for %i = %c2 to %n step %c1 iter_args(%count = %c0) -> (index) {
    %stands = memref.load %is_prime[%i] : memref<?xi1>
    %next = scf.if %stands -> (index) {
      %square = arith.muli %i, %i : index
      scf.for %j = %square to %n step %i {
        memref.store %false, %is_prime[%j] : memref<?xi1>
      }
      %more = arith.addi %count, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %count : index
    }
    scf.yield %next : index
  }
  memref.dealloc %is_prime : memref<?xi1>
  func.return %total : index
}

func.func private @nudge(%m: memref<?x3xf64>, %i: index, %k: index, %rate: f64) {
  %dt = arith.constant 0.001 : f64
  %old = memref.load %m[%i, %k] : memref<?x3xf64>
  %change = arith.mulf %rate, %dt : f64
  %new = arith.addf %old, %change : f64
  memref.store %new, %m[%i, %k] : memref<?x3xf64>
  func.return
}

func.func @n_body(%p: memref<?x3xf64>, %v: memref<?x3xf64>, %mass: memref<?xf64>, %steps: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f64
  %softening = arith.constant 0.01 : f64
  %n = memref.dim %p, %c0 : memref<?x3xf64>
  scf.for %t = %c0 to %steps step %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %x = memref.load %p[%i, %c0] : memref<?x3xf64>
      %y = memref.load %p[%i, %c1] : memref<?x3xf64>
      %z = memref.load %p[%i, %c2] : memref<?x3xf64>
      %a:3 = scf.for %j = %c0 to %n step %c1 iter_args(%ax = %zero, %ay = %zero, %az = %zero)
          -> (f64, f64, f64) {
        %xj = memref.load %p[%j, %c0] : memref<?x3xf64>
        %yj = memref.load %p[%j, %c1] : memref<?x3xf64>
        %zj = memref.load %p[%j, %c2] : memref<?x3xf64>
        %dx = arith.subf %xj, %x : f64
        %dy = arith.subf %yj, %y : f64
        %dz = arith.subf %zj, %z : f64
        %xx = arith.mulf %dx, %dx : f64
        %yy = arith.mulf %dy, %dy : f64
        %zz = arith.mulf %dz, %dz : f64
        %plane = arith.addf %xx, %yy : f64
        %space = arith.addf %plane, %zz : f64
        %square = arith.addf %space, %softening : f64
        %distance = math.sqrt %square : f64
        %cube = arith.mulf %square, %distance : f64
        %mj = memref.load %mass[%j] : memref<?xf64>
        %pull = arith.divf %mj, %cube : f64
        %fx = arith.mulf %dx, %pull : f64
        %fy = arith.mulf %dy, %pull : f64
        %fz = arith.mulf %dz, %pull : f64
        %bx = arith.addf %ax, %fx : f64
        %by = arith.addf %ay, %fy : f64
        %bz = arith.addf %az, %fz : f64
        scf.yield %bx, %by, %bz : f64, f64, f64
      }
      func.call @nudge(%v, %i, %c0, %a#0) : (memref<?x3xf64>, index, index, f64) -> ()
      func.call @nudge(%v, %i, %c1, %a#1) : (memref<?x3xf64>, index, index, f64) -> ()
      func.call @nudge(%v, %i, %c2, %a#2) : (memref<?x3xf64>, index, index, f64) -> ()
    }
    scf.for %i = %c0 to %n step %c1 {
      scf.for %k = %c0 to %c3 step %c1 {
        %speed = memref.load %v[%i, %k] : memref<?x3xf64>
        func.call @nudge(%p, %i, %k, %speed) : (memref<?x3xf64>, index, index, f64) -> ()
      }
    }
  }
  func.return
}

func.func @reduction(%values: memref<?xi32>, %rounds: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %values, %c0 : memref<?xi32>
  %total = scf.for %r = %c0 to %rounds step %c1 iter_args(%before = %zero) -> (i64) {
    %salt = arith.index_cast %r : index to i32
    %after = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %before) -> (i64) {
      %value = memref.load %values[%i] : memref<?xi32>
      %salted = arith.xori %value, %salt : i32
      %wide = arith.extsi %salted : i32 to i64
      %next = arith.addi %sum, %wide : i64
      scf.yield %next : i64
    }
    scf.yield %after : i64
  }
  func.return %total : i64
}

func.func @collatz(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %result = scf.for %start = %c1 to %n step %c1 iter_args(%longest = %c0) -> (i64) : i64 {
    %end:2 = scf.while (%x = %start, %steps = %c0) : (i64, i64) -> (i64, i64) {
      %goes_on = arith.cmpi ne, %x, %c1 : i64
      scf.condition(%goes_on) %x, %steps : i64, i64
    } do {
    ^trip(%y: i64, %count: i64):
      %bit = arith.andi %y, %c1 : i64
      %is_odd = arith.cmpi ne, %bit, %c0 : i64
      %next = scf.if %is_odd -> (i64) {
        %triple = arith.muli %y, %c3 : i64
        %up = arith.addi %triple, %c1 : i64
        scf.yield %up : i64
      } else {
        %half = arith.shrui %y, %c1 : i64
        scf.yield %half : i64
      }
      %more = arith.addi %count, %c1 : i64
      scf.yield %next, %more : i64, i64
    }
    %best = arith.maxsi %longest, %end#1 : i64
    scf.yield %best : i64
  }
  func.return %result : i64
}

func.func @dot_product(%a: memref<?xf32>, %b: memref<?xf32>, %rounds: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %total = scf.for %r = %c0 to %rounds step %c1 iter_args(%before = %zero) -> (f32) {
    %after = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %before) -> (f32) {
      %x = memref.load %a[%i] : memref<?xf32>
      %y = memref.load %b[%i] : memref<?xf32>
      %product = arith.mulf %x, %y : f32
      %next = arith.addf %sum, %product : f32
      scf.yield %next : f32
    }
    scf.yield %after : f32
  }
  func.return %total : f32
}

func.func @histogram(%bytes: memref<?xi8>, %counts: memref<256xi32>, %rounds: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %bytes, %c0 : memref<?xi8>
  scf.for %r = %c0 to %rounds step %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %byte = memref.load %bytes[%i] : memref<?xi8>
      %wide = arith.extui %byte : i8 to i64
      %bin = arith.index_cast %wide : i64 to index
      %old = memref.load %counts[%bin] : memref<256xi32>
      %new = arith.addi %old, %one : i32
      memref.store %new, %counts[%bin] : memref<256xi32>
    }
  }
  func.return
}

func.func @shortest_paths(%d: memref<256x256xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 256 : index
  scf.for %k = %c0 to %n step %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %first = memref.load %d[%i, %k] : memref<256x256xi32>
      scf.for %j = %c0 to %n step %c1 {
        %second = memref.load %d[%k, %j] : memref<256x256xi32>
        %through = arith.addi %first, %second : i32
        %direct = memref.load %d[%i, %j] : memref<256x256xi32>
        %best = arith.minsi %through, %direct : i32
        memref.store %best, %d[%i, %j] : memref<256x256xi32>
      }
    }
  }
  func.return
}

func.func @insertion_sort(%values: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %n = memref.dim %values, %c0 : memref<?xi32>
  scf.for %i = %c1 to %n step %c1 {
    %value = memref.load %values[%i] : memref<?xi32>
    %place = scf.while (%j = %i) : (index) -> index {
      %has_left = arith.cmpi sgt, %j, %c0 : index
      %moves = scf.if %has_left -> (i1) {
        %left = arith.subi %j, %c1 : index
        %other = memref.load %values[%left] : memref<?xi32>
        %is_greater = arith.cmpi sgt, %other, %value : i32
        scf.yield %is_greater : i1
      } else {
        scf.yield %false : i1
      }
      scf.condition(%moves) %j : index
    } do {
    ^trip(%hole: index):
      %left = arith.subi %hole, %c1 : index
      %other = memref.load %values[%left] : memref<?xi32>
      memref.store %other, %values[%hole] : memref<?xi32>
      scf.yield %left : index
    }
    memref.store %value, %values[%place] : memref<?xi32>
  }
  func.return
}

func.func @every_other(%x: memref<?xf32>, %y: memref<?xf32>, %rounds: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %r = %c0 to %rounds step %c1 {
    scf.for %i = %c0 to %n step %c2 {
      %a = memref.load %x[%i] : memref<?xf32>
      %b = memref.load %y[%i] : memref<?xf32>
      %sum = arith.addf %b, %a : f32
      memref.store %sum, %y[%i] : memref<?xf32>
    }
  }
  func.return
}
