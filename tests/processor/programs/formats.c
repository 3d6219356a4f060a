// printf and scanf, and the streams. The test gives this its own source as input.
#pragma clang diagnostic ignored "-Wformat"
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

static void through_list(const char* format, ...) {
  char small[12];
  va_list list, again;
  va_start(list, format);
  va_copy(again, list);
  const int length = vsnprintf(small, sizeof small, format, list);
  printf("%d [%s] ", length, small);
  vfprintf(stdout, format, again);
}

int __sprintf_chk(char*, int, size_t, const char*, ...);
int __printf_chk(int, const char*, ...);

static void print(void) {
  char* volatile null = 0;
  char text[64];
  int count;
  printf("%d %5d|%-5d|%05d|%+d|% d|%.3d|%i %%\n", -1, 2, 3, -4, 5, 6, 7, INT32_MIN);
  printf("%hhd %hd %ld %lld %zu %jd %td\n", 255, 65535, INT64_MIN, -1LL, SIZE_MAX, -2L, -3L);
  printf("%u %hhu %#o %#x %#lX %08lx %.0d|\n", -1, -1, 8, 255, -1L, 0xABCL, 0);
  printf("%*d|%*d|%.*f|%.*s|%-*.*s|\n", 4, 1, -4, 2, -1, 0.5, 2, "abc", 5, 1, "xyz");
  printf("%f %e %g %G %a %10.2f|%-+10.1e|%#.0f %lf\n", 0.1, 1e100, 1e-5, 1e-9, 1.5, 2.345, 6., 7.,
         8.);
  printf("%f %f %5F|%-6f|%+g %08f %f %F\n", NAN, -NAN, NAN, NAN, NAN, NAN, INFINITY, -INFINITY);
  printf("%p %p %20p|%-8p|%s %.3s|%8s|\n", null, null + 16, null + 255, null, null, null, null);
  printf("%c%3c%-3c|%c|%n", 'a', 'b', 'c', 0, &count);
  printf("%d %d\n", count, snprintf(null, 0, "%1000d", 1));
  through_list("%d %f %d %f %d %f %d %f %d %f %s %f %ld %f %f %f %d %f\n", 1, 1., 2, 2., 3, 3., 4,
               4., 5, 5., "six", 6., 7L, 7., 8., 9., 8, 10.);
  printf("%d %s\n", sprintf(text, "%s=%x", "key", 48879), text);
  __printf_chk(1, "%d %s\n", __sprintf_chk(text, 1, sizeof text, "%.1f", 2.25), text);
  printf("%d %d %d", puts("line"), fputs("part", stdout), fputc(0x141, stdout));
  printf("%zu %d\n", fwrite("abcdef", 2, 3, stdout), putchar('!'));
  fprintf(stderr, "to %s\n", "stderr");
  fflush(stdout);
  dprintf(1, "%d directly\n", 1);
  write(1, "written\n", 8);
}

static void scan(void) {
  char word[600], rest[20] = "", letters[4] = "...";
  short small = 0;
  int number = 0, used = 0;
  long large = 0;
  float single = 0;
  double twice = 0;
  int count =
      sscanf(" -12, 0x1f 9000000000 1.5 2e3 ab]cd!xy", "%hd ,%i%ld%f%lf %[]a-c]%*[^!]!%2c%n",
             &small, &number, &large, &single, &twice, rest, letters, &used);
  printf("%d: %d %d %ld %g %g %s %s %d\n", count, small, number, large, single, twice, rest,
         letters, used);
  printf("%d %d %d ", sscanf("", "%d", &used), sscanf("x", "%d", &used), sscanf(" ", "%s", word));
  printf("%d %s\n", sscanf("5% abcdef", "%d%% %3s", &used, word), word);
  char long_word[520];
  sprintf(long_word, "%0512d x", 7);
  printf("%d %s\n", sscanf(long_word, "%s %c", word, letters), word + 500);

  printf("%c", ungetc(getchar() + 1, stdin));
  printf("%s|", fgets(word, 10, stdin));
  printf("%s", fgets(word, sizeof word, stdin));
  printf("%zu %.6s\n", fread(word, 3, 2, stdin), word);
  for (count = 0; scanf("%s", word) == 1;) ++count;
  printf("%d %s %d %d %p\n", count, word, feof(stdin), getc(stdin), fgets(word, 5, stdin));
}

int main(void) { print(), scan(); }
