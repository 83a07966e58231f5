/* The loops of kernels.mlir. An array is passed as its address and then its sizes. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

void matrix_product(double *a, long n, long depth, double *b, long b0, long m, double *c, long c0, long c1) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < depth; k++) {
      double scale = a[i * depth + k];
      for (long j = 0; j < m; j++) c[i * c1 + j] += scale * b[k * m + j];
    }
}

void stencil(double *from, long n, long m, double *to, long to0, long to1, long steps) {
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < m - 1; j++)
        to[i * m + j] =
            (from[(i - 1) * m + j] + from[(i + 1) * m + j] + from[i * m + j - 1] + from[i * m + j + 1]) * 0.25;
    double *next = to;
    to = from, from = next;
  }
}

long sieve(long n) {
  bool *is_prime = malloc(n);
  for (long i = 0; i < n; i++) is_prime[i] = true;
  long count = 0;
  for (long i = 2; i < n; i++)
    if (is_prime[i]) {
      for (long j = i * i; j < n; j += i) is_prime[j] = false;
      count++;
    }
  free(is_prime);
  return count;
}

void n_body(double (*p)[3], long n, long p1, double (*v)[3], long v0, long v1, double *mass, long m0, long steps) {
  for (long t = 0; t < steps; t++) {
    for (long i = 0; i < n; i++) {
      double x = p[i][0], y = p[i][1], z = p[i][2], ax = 0, ay = 0, az = 0;
      for (long j = 0; j < n; j++) {
        double dx = p[j][0] - x, dy = p[j][1] - y, dz = p[j][2] - z;
        double square = dx * dx + dy * dy + dz * dz + 0.01;
        double pull = mass[j] / (square * sqrt(square));
        ax += dx * pull, ay += dy * pull, az += dz * pull;
      }
      v[i][0] += ax * 0.001, v[i][1] += ay * 0.001, v[i][2] += az * 0.001;
    }
    for (long i = 0; i < n; i++)
      for (long k = 0; k < 3; k++) p[i][k] += v[i][k] * 0.001;
  }
}

int64_t reduction(int32_t *values, long n, long rounds) {
  int64_t sum = 0;
  for (long r = 0; r < rounds; r++)
    for (long i = 0; i < n; i++) sum += values[i] ^ (int32_t)r;
  return sum;
}

long collatz(long n) {
  long longest = 0;
  for (long start = 1; start < n; start++) {
    long steps = 0;
    for (uint64_t x = start; x != 1; steps++) x = x & 1 ? 3 * x + 1 : x >> 1;
    if (steps > longest) longest = steps;
  }
  return longest;
}

float dot_product(float *a, long n, float *b, long b0, long rounds) {
  float sum = 0;
  for (long r = 0; r < rounds; r++)
    for (long i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

void histogram(uint8_t *bytes, long n, int32_t *counts, long counts0, long rounds) {
  for (long r = 0; r < rounds; r++)
    for (long i = 0; i < n; i++) counts[bytes[i]]++;
}

void shortest_paths(int32_t (*d)[256], long d0, long d1) {
  for (long k = 0; k < 256; k++)
    for (long i = 0; i < 256; i++) {
      int32_t first = d[i][k];
      for (long j = 0; j < 256; j++) {
        int32_t through = first + d[k][j];
        d[i][j] = through < d[i][j] ? through : d[i][j];
      }
    }
}

void insertion_sort(int32_t *values, long n) {
  for (long i = 1; i < n; i++) {
    int32_t value = values[i];
    long j = i;
    for (; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
    values[j] = value;
  }
}

void every_other(float *x, long n, float *y, long y0, long rounds) {
  for (long r = 0; r < rounds; r++)
    for (long i = 0; i < n; i += 2) y[i] += x[i];
}
