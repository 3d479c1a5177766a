#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **args) {
    if (strcmp(args[1], "echo") == 0) {
        for (int i = 2; i < count; i++) printf("%s|", args[i]);
        for (int c; (c = getchar()) != EOF;) putchar(c);
        fputs("done", stderr);
    }
    while (strcmp(args[1], "hang") == 0) continue;
    while (strcmp(args[1], "hog") == 0) memset(malloc(1 << 24), 1, 1 << 24);
    return strcmp(args[1], "exit") == 0 ? 3 : 0;
}
