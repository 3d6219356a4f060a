// Strings, characters, numbers in text, and malloc.
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Hides a string from the optimizer, which would work the answers out itself.
static char* hidden(const char* text) {
  char* volatile copy = strdup(text);
  return copy;
}

static void strings(void) {
  char *a = hidden("Hello, world"), *b = hidden("hello\xE9"), to[40];
  printf("%zu %zu %d %d %d %d %d %d\n", strlen(a), strnlen(a, 3), strcmp(a, b), strcmp(b + 5, a),
         strncmp(a + 1, b + 1, 4), strcasecmp(a, b), strncasecmp(a, b, 5),
         memcmp(a, b, strlen(b)) < 0);
  printf("%s|%s|%s|%s|%s|%p|%td\n", strchr(a, 'o'), strrchr(a, 'o'), strstr(a, hidden("wor")),
         strpbrk(a, hidden(" ,")), (char*)memchr(a, 'w', 99), strchr(a, 'z'),
         strchr(a, *b - 'h') - a);
  printf("%zu %zu %s\n", strspn(a, hidden("leH")), strcspn(a, hidden("xyz")), strndup(a, 4));
  memset(to, '#', sizeof to);
  strncpy(to, b, 9);
  printf("%d %c ", to[8], to[9]);
  printf("%td ", stpcpy(to, a) - to);
  puts(strncat(strcat(strcpy(to, a), b + 2), a, 3));
  puts(memmove(to + 2, to, strlen(to) + 1));
  for (char* word = strtok(hidden(",a,,b c,"), ", "); word; word = strtok(0, ", ")) puts(word);
}

static void characters(void) {
  int (*const volatile functions[])(int) = {isupper,  islower, isalpha, isalnum, isdigit,
                                            isxdigit, isspace, isblank, isprint, isgraph,
                                            ispunct,  iscntrl, tolower, toupper};
  for (int c = -128; c < 256; ++c) {
    printf("%d: %x %d %d", c, (*__ctype_b_loc())[c], (*__ctype_tolower_loc())[c],
           (*__ctype_toupper_loc())[c]);
    for (int i = 0; i < 14; ++i) printf(" %d", functions[i](c));
    puts("");
  }
}

static void numbers(void) {
  const char* texts[] = {"  42x", "-0x1F", "017",   "99999999999999999999",
                         "-1",    "z",     "1e400", "2.5e-1 "};
  for (int i = 0; i < 8; ++i) {
    char *text = hidden(texts[i]), *end;
    errno = 0;
    const long number = strtol(text, &end, 0);
    printf("%ld %td %d ", number, end - text, errno);
    printf("%lu %d %ld %g %g ", strtoul(text, 0, 36), atoi(text), atol(text), atof(text),
           strtof(text, 0));
    const double real = strtod(text, &end);
    printf("%g %td %d\n", real, end - text, errno);
  }
  const unsigned seeds[] = {0, 1, 12345, 0x80000001, UINT32_MAX};
  for (int i = 0; i < 5; srand(seeds[i++])) printf("%d %ld\n", rand(), random());
  printf("%d\n", rand());
}

static void blocks(void) {
  unsigned char* kept[64] = {0};
  size_t sizes[64] = {0}, sum = 0;
  for (int round = 0; round < 2000; ++round) {
    const int i = rand() % 64;
    const size_t size = 1 + rand() % (round % 50 ? 300 : 300000);
    if (round % 3) {
      kept[i] = realloc(kept[i], size);
      if (size > sizes[i]) memset(kept[i] + sizes[i], round, size - sizes[i]);
    } else {
      free(kept[i]);
      kept[i] = calloc(size, 1);
    }
    sizes[i] = size;
    sum = 31 * sum + kept[i][0] + kept[i][size / 2] + kept[i][size - 1] + (uintptr_t)kept[i] % 16;
  }
  void* volatile huge = malloc(SIZE_MAX / 2), * volatile wrapped = calloc(1UL << 62, 8), *aligned;
  printf("%zx %p %p %d\n", sum, huge, wrapped, errno);
  for (size_t alignment = 32; alignment < 100000; alignment *= 4) {
    void* volatile block = aligned_alloc(alignment, alignment);
    const int error = posix_memalign(&aligned, alignment, 5);
    printf("%zu %d\n", ((uintptr_t)block | (uintptr_t)aligned) % alignment, error);
    free(block);
  }
}

static void new_texts(void) {
  char *text = 0, *outer = 0, *inner = 0;
  printf("%d\n", asprintf(&text, "a=%d,b=%s,,c", 1, "two"));
  for (char* item = strtok_r(text, ",", &outer); item; item = strtok_r(0, ",", &outer)) {
    for (char* part = strtok_r(item, "=", &inner); part; part = strtok_r(0, "=", &inner))
      puts(part);
  }
  const int errors[] = {0, ENOMEM, EINVAL, EDOM, ERANGE};
  for (int i = 0; i < 5; i++) {
    puts(strerror(errors[i]));
    errno = errors[i];
    perror(i % 2 ? "here" : "");
  }
  size_t room = 0;
  char* line = 0;
  while (getline(&line, &room, stdin) > 0) printf("[%s]", line);
}

int main(void) { strings(), characters(), numbers(), blocks(), new_texts(); }
