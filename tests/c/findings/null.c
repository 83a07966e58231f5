/* For hoopl-check-null. Each line that is marked has one finding, and no other has any. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <assert.h>
struct node { int value; struct node *next; };
int plain(void) { int *p = NULL; return *p; } // found
int unchecked(void) { int *p = malloc(4); *p = 1; return *p; } // found
int checked(void) { int *p = malloc(4); if (!p) return 0; return *p = 1; }
int wrong_way(int *p) { if (p == NULL) return *p; return 0; } // found
int after_test(int *p) { if (!p) puts("no"); return *p; } // found
int both(struct node *p) { int n = 0; while (p && p->value) { n += p->value; p = p->next; } return n; }
int neither(struct node *p, int k) { int ok = p != NULL && k; if (!ok) return 0; return p->value; }
struct node *find(struct node *p, int v) { for (; p; p = p->next) if (p->value == v) return p; return NULL; }
int found(struct node *l) { return find(l, 3)->value; } // found
int value_of(struct node *p) { return p->value; }
int wrapped(struct node *p) { return value_of(p) + 1; }
int passes(struct node *l) { return wrapped(find(l, 1)); } // found
int tolerant(struct node *p) { return p ? p->value : 0; }
int fine(void) { return tolerant(NULL); }
static void die(void) { exit(1); }
void *xmalloc(size_t n) { void *p = malloc(n); if (!p) die(); return p; }
int safe(void) { int *p = xmalloc(4); return *p = 2; }
int asserted(void) { int *p = calloc(1, 4); assert(p); return *p; }
size_t length(void) { return strlen(getenv("X")); } // found
int copy(int *p) { int *q = p; if (p) return *q; return 0; }
int loop(int n) { int *p = NULL, x; for (int i = 0; i < n; i++) p = &x; return *p = 1; } // found
int expect(void) { int *p = malloc(4); if (__builtin_expect(!p, 0)) abort(); return *p = 1; }
void zero(void) { struct node *p = malloc(sizeof *p); memset(p, 0, sizeof *p); p->value = 1; } // found
int either(int *a, int *b) { if (!a || !b) return 0; return *a + *b; }
int ternary(int c, int x) { int *p = c ? &x : NULL; return *p; } // found
void call(void) { void (*f)(void) = 0; f(); } // found
int last(struct node *l) { struct node *prev = NULL; for (; l; l = l->next) prev = l; return prev ? prev->value : 0; }
int field(struct node *p) { if (p->next == NULL) return p->next->value; return 0; } // found
int assign(void) { char *s; if ((s = getenv("A")) != NULL && *s) return s[1]; return 0; }
int depth(struct node *p, int n) { return n ? depth(p, n - 1) : p->value; }
int rec(void) { return depth(0, 2); } // found
int stored(struct node *s) { struct node *p = malloc(16); s->next = p; if (!s->next) return 0; return p->value = 1; }
int flag(int *p) { _Bool ok = p != NULL; return ok ? *p : 0; }
static void check(void *p) { if (!p) exit(1); }
int helped(void) { int *p = malloc(4); check(p); return *p = 1; }
int bitwise(int *p, int *q) { if (!p | !q) return 0; return *p + *q; }
int as_number(void) { int *p = malloc(4); if ((long)p == 0) return 0; return *p = 1; }
int fresh(int **a, int n) { int s = 0; while (n--) { int *p = a[n]; if (!n) return *p; s += !p ? 1 : 2; if (!p) puts(""); } return s; }
struct wide { long parts[4]; };
void take(struct wide);
void copied(void) { struct wide *p = malloc(32); take(*p); } // found
#define TWICE(p, q) (*(p) + *(q))
int macro(void) { int *a = malloc(4), *b = malloc(4); return TWICE(a, b); } // found
