/* Parses each prefix of a document. Needs Debian's libjsmn-dev. */
#include <jsmn.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    const char *text = "{\"name\": \"caf\\u00e9\", \"sizes\": [1, 2.5, -3e4], \"inner\": {\"ok\": true, \"none\": null}}";
    jsmntok_t tokens[32];
    jsmn_parser parser;
    int count = 0;
    for (size_t length = 0; length <= strlen(text); length++) {
        jsmn_init(&parser);
        printf("%d ", count = jsmn_parse(&parser, text, length, tokens, length % 7 ? 32 : 5));
    }
    for (int i = 0; i < count; i++)
        printf("\n%d %d %.*s", tokens[i].type, tokens[i].size, tokens[i].end - tokens[i].start, text + tokens[i].start);
    return puts("") < 0;
}
