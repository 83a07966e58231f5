/* The programs of streams/, as loops. Arithmetic that overflows is unsigned, so that it wraps. */
#include <stdint.h>

typedef int64_t Int;
typedef uint64_t Word;

static Int digit(Int i) { return i * 7919 % 10; }
static Int noise(Word i) { return i * i * 6364136223846793005u + i; }
static Int max(Int a, Int b) { return a > b ? a : b; }
static Int min(Int a, Int b) { return a < b ? a : b; }

Int cartesian(void) {
  Int sum = 0;
  for (Int i = 0; i < 3000000; i++)
    for (Int j = 0; j < 100; j++) sum += digit(j) * digit(i);
  return sum;
}

Int concat_take(void) {
  Int sum = 0, left = 200000000;
  for (Int x = 1; left > 0; x++)
    for (Int j = 0; j < 50 && left > 0; j++, left--) sum += digit(j) + x;
  return sum;
}

Int dot_product(void) {
  Int sum = 0;
  for (Int i = 0; i < 100000000; i++) sum += digit(i) * (digit(i) + 1);
  return sum;
}

Int many_filters(void) {
  Int sum = 0;
  for (Int i = 0; i < 300000000; i++) {
    Int x = digit(i);
    if (x > 1 && x > 3 && x > 5 && x > 7) sum += x;
  }
  return sum;
}

Int squares_of_evens(void) {
  Int sum = 0;
  for (Int i = 0; i < 300000000; i++)
    if (digit(i) % 2 == 0) sum += digit(i) * digit(i);
  return sum;
}

Int sum_of_squares(void) {
  Int sum = 0;
  for (Int i = 0; i < 300000000; i++) sum += digit(i) * digit(i);
  return sum;
}

Int zip_concats(void) {
  Int sum = 0, x = 1, i = 0, y = 1, j = 0;
  for (Int n = 0; n < 50000000; n++) {
    sum += digit(i) * x + y - digit(j);
    if (++i == 10) i = 0, x++;
    if (++j == 1000) j = 0, y++;
  }
  return sum;
}

Int zip_filters(void) {
  Int sum = 0, j = 0;
  for (Int i = 0; i < 200000000; i++) {
    if (digit(i) <= 7) continue;
    while (j < 100000000 && digit(j) <= 5) j++;
    if (j == 100000000) break;
    sum += digit(i) + digit(j++);
  }
  return sum;
}

Int plain_concat(void) {
  Int best = 0;
  for (Int i = 1; i <= 1000000; i++)
    for (Int j = 1; j <= 300; j++) best = max(best, (Word)noise(j) * noise(i));
  return best;
}

Int plain_filters(void) {
  Word sum = 0;
  for (Int i = 1; i <= 200000000; i++)
    if (noise(i) > 0 && noise(i) < 4000000000000000000) sum += noise(i);
  return sum;
}

Int plain_zip(void) {
  Word sum = 0;
  for (Int i = 1; i <= 100000000; i++) sum += max(noise(i), noise(i + 1));
  return sum;
}

Int other_collatz(void) {
  Int best = 0;
  for (Int start = 1; start <= 500000; start++) {
    Int steps = 0;
    for (Int n = start; n != 1; steps++) n = n % 2 == 0 ? n >> 1 : 3 * n + 1;
    best = max(best, steps);
  }
  return best;
}

Int other_guards(void) {
  Word sum = 0;
  for (Int i = 1; i <= 50000000; i++)
    if (noise(i) > 0) sum += noise(i), sum += 3 * (Word)noise(i) + 1;
  return sum;
}

Int other_hash(void) {
  Int hash = 0;
  for (Int x = 1; x <= 60000000; x++)
    if (x % 2) hash = (hash * 31 + x) % 1000000007;
  return hash;
}

Int other_numbered(void) {
  Word sum = 0, number = 1;
  for (Int i = 1; i <= 200000; i++)
    for (Int j = 1; j <= 1000; j++) sum += number++ * max(noise(i), noise(j));
  return sum;
}

Int other_three_way(void) {
  Word sum = 0, state = 7;
  for (Int i = 1; i <= 90000000 - 5; i++, state = state * 5 + 1) sum += (Word)min(noise(i), state) - noise(i + 5);
  return sum;
}

Int other_triples(void) {
  Int sum = 0, left = 1000;
  for (Int z = 1;; z++)
    for (Int x = 1; x <= z; x++)
      for (Int y = x; y <= z; y++)
        if (x * x + y * y == z * z) {
          sum += y;
          if (--left == 0) return sum;
        }
}

Int other_window(void) {
  Word sum = 0;
  for (Int i = 1, seen = 0; i <= 200000000 && seen < 20001000; i++)
    if (noise(i) % 4 == 0 && seen++ >= 1000) sum += noise(i);
  return sum;
}
