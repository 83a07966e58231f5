/* Counts words in a hash table and sorts them in a list. Needs Debian's uthash-dev. */
#include <stdio.h>
#include <uthash.h>
#include <utlist.h>

struct word {
    char text[8];
    int count;
    struct word *next;
    UT_hash_handle hh;
};

static int by_count(struct word *a, struct word *b) { return b->count - a->count ?: strcmp(a->text, b->text); }

int main(void) {
    struct word *table = NULL, *list = NULL, *word, *spare;
    unsigned state = 1;
    for (int i = 0; i < 5000; i++) {
        char text[8] = {0};
        for (int j = 0; j < 3; j++) text[j] = 'a' + (state = state * 1103515245 + 12345) / 65536 % 7;
        HASH_FIND_STR(table, text, word);
        if (!word) {
            word = calloc(1, sizeof *word);
            strcpy(word->text, text);
            HASH_ADD_STR(table, text, word);
        }
        word->count++;
    }
    printf("%u words\n", HASH_COUNT(table));
    HASH_ITER(hh, table, word, spare) {
        HASH_DEL(table, word);
        if (word->count > 22) LL_PREPEND(list, word);
        else free(word);
    }
    LL_SORT(list, by_count);
    LL_FOREACH(list, word) printf("%s %d\n", word->text, word->count);
    return 0;
}
