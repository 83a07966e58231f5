/* The corners of C that libraries and csmith seldom reach. */
#include <complex.h>
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

struct __attribute__((packed)) packed { char tag; int64_t value; short tail; };
struct large { long parts[5]; double scale; };
struct bits { unsigned low : 3; signed middle : 9; uint64_t high : 40; };
union number { float real; uint32_t bits; };
struct node { const char *name; struct node *next; int (*apply)(int); };
typedef int lanes __attribute__((vector_size(16)));
typedef float reals __attribute__((vector_size(16)));

static int twice(int x) { return 2 * x; }
int doubled(int) __attribute__((alias("twice")));
extern int absent(void) __attribute__((weak));
__attribute__((weak)) int replaceable(void) { return 7; }

static struct packed packs[2] = {{'a', -5, 9}, {'b', 1LL << 40, -1}};
static int sparse[100] = {1, 2}, *inside = &sparse[1];
extern int also_sparse[100] __attribute__((alias("sparse")));
static struct node ring[2] = {{"first", &ring[1], twice}, {"s\303\251cond\\\"", ring, abs}};
static const double specials[] = {-0.0, INFINITY, NAN, 1e-310};
static union number quiet = {.bits = 0x7fa00001};
static intptr_t address = (intptr_t)&sparse[3];
static _Thread_local int per_thread = 40;
static _Atomic long shared;
static volatile int ticks;
static jmp_buf escape;

__attribute__((constructor(200))) static void second(void) { printf("second %d\n", ticks++); }
__attribute__((constructor(101))) static void first(void) { printf("first %d\n", ticks++); }
__attribute__((destructor)) static void last(void) { puts("last"); }
static void third(void) { printf("third %s\n", setlocale(LC_CTYPE, NULL)); }
__attribute__((section(".init_array.300"), used)) static void (*const early)(void) = third;
static void leaving(void) { puts("leaving"); }

static struct large grow(struct large given, signed char by) {
    for (int i = 0; i < 5; i++) given.parts[i] += by;
    return given;
}

static double total(int count, ...) {
    va_list list, copy;
    double sum = 0;
    va_start(list, count);
    va_copy(copy, list);
    while (count--) sum += va_arg(list, int) * va_arg(list, double);
    sum += va_arg(list, struct large).parts[4] + va_arg(copy, int);
    va_end(copy), va_end(list);
    return sum;
}

__attribute__((noinline)) static void fail(int code) { longjmp(escape, code); }

static int recover(void) {
    volatile int tries = 0;
    int *heap = malloc(sizeof *heap);
    *heap = 1;
    if (setjmp(escape) < 3) {
        *heap += 10;
        fail(++tries);
    }
    return *heap + tries;
}

static int interpret(const char *code) {
    static void *const table[] = {&&add, &&shift, &&stop};
    int value = 1;
    goto *table[*code++ - '0'];
add: value += 3; goto *table[*code++ - '0'];
shift: value <<= 2; goto *table[*code++ - '0'];
stop: return value;
}

static long count_down(long n, long sum) {
    if (!n) return sum;
    __attribute__((musttail)) return count_down(n - 1, sum + n);
}

static const char *name_of(int n) {
    switch (n) {
    case 0: return "none";
    case 1: return "one";
    case 2: case 3: return "few";
    case 4 ... 6: return "some";
    default: return "many";
    }
}

static void *work(void *argument) {
    for (int i = 0; i < 1000; i++) atomic_fetch_add_explicit(&shared, ++per_thread, memory_order_relaxed);
    return argument;
}

/* Few machines have these instructions, so it must be compiled for them and not inlined. */
__attribute__((target("xop"))) static short rare(__m128i x) { return _mm_haddw_epi8(x)[0]; }

static long double scaled(int x, long double y, double a) { return 0 < x ? y * (a * 10 - 1) : y; }

static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

int main(int argc, char **argv) {
    int n = ticks + argc;
    atexit(leaving);
    for (int i = 1; i < argc; i++) printf("[%s]%c", argv[i], argv[i + 1] ? ' ' : '\n');
    packs[n & 1].value += packs[1].tail;
    printf("%lld %d %s %d\n", (long long)packs[n & 1].value, *inside, ring[0].next->name, ring[1].next->apply(n));
    sparse[3] = 5, also_sparse[3] += n;
    printf("%d %d %d %d\n", *(int *)address, doubled(n), absent ? 1 : 0, replaceable());
    printf("%g %g %d %x\n", specials[0], specials[n % 2 * 2 + 1], isnan(specials[2]), quiet.bits);

    struct large large = {{1, 2, 3, 4, 5}, .5}, grown = grow(large, -n);
    struct bits bits = {n + 6, -200, 1ULL << 39};
    bits.middle -= n;
    printf("%ld %ld %g %u %d\n", large.parts[0], grown.parts[4], total(2, n, .5, 4, 2.5, grown), bits.low, bits.middle);
    printf("%d %d %ld %s %s\n", recover(), interpret("01012"), count_down(3000000, n), name_of(n), name_of(n + 9));

    __int128 wide = ((__int128)n << 100) / (n + 8);
    long double precise = 1.0L / n + expl(n);
    double complex z = cpow(n + 2.0 * I, 2) / (1 - n * I);
    _BitInt(37) odd = (_BitInt(37))n << 30;
    printf("%llx %.18Lg %.6f %.6f %lld\n", (long long)(wide >> 40), precise, creal(z), cimag(z), (long long)odd);
    printf("%g %g\n", (double)((_Float16)n / 7), (double)((__float128)n / 3));

    lanes a = {n, 2, -3, 4}, b = __builtin_shufflevector(a, a * a, 7, 0, 5, 2);
    reals r = __builtin_convertvector(b, reals) * .5f;
    lanes less = (r < 2) & (a >> 1), back = __builtin_convertvector(r, lanes);
    printf("%d %d %g %d\n", b[n & 3], less[1], r[0], back[3]);

    int sum, values[n + 3];
    for (int i = 0; i < n + 3; i++) {
        char scratch[i + 1];
        memset(scratch, i * 7 % 5, sizeof scratch);
        values[i] = scratch[i];
    }
    qsort(values, n + 3, sizeof *values, descending);
    bool overflows = __builtin_mul_overflow(n, INT32_MAX, &sum);
    __asm__ volatile("" : "+r"(sum) : : "memory");
    printf("%d %d %d %d %x %d\n", values[1], overflows, sum, __builtin_popcount(sum), __builtin_bswap32(n), !!isdigit(n + 48));
    printf("%Lg %d\n", scaled(n, 3, .5 / n), n > 99 ? rare(_mm_set1_epi8(n)) : pthread_atfork(NULL, NULL, NULL));
    errno = 0;
    strtol("99999999999999999999", NULL, 10);
    printf("%d\n", errno == ERANGE);

    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    long expected = shared;
    atomic_thread_fence(memory_order_seq_cst), atomic_signal_fence(memory_order_acquire);
    while (!atomic_compare_exchange_weak(&shared, &expected, expected + per_thread)) {}
    fprintf(stdout, "%ld\n", atomic_exchange(&shared, 0));
    return n;
}
