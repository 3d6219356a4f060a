#include "passes/basics/library_functions.h"

#include <algorithm>

namespace rootwalk::passes {
namespace {

// clang-format off
constexpr std::string_view general_functions[] = {
    "_Exit", "_IO_getc", "_IO_putc", "_ZdaPv", "_ZdaPvm", "_ZdlPv", "_ZdlPvm", "_Znam", "_Znwm",
    "__assert_fail", "__atomic_load", "__atomic_store", "__ctype_b_loc", "__ctype_tolower_loc",
    "__ctype_toupper_loc", "__cxa_guard_abort", "__cxa_guard_acquire", "__cxa_guard_release",
    "__errno_location", "__isoc99_scanf", "__isoc99_sscanf", "__memccpy_chk", "__memcpy_chk",
    "__memmove_chk", "__mempcpy_chk", "__memset_chk", "__snprintf_chk", "__sprintf_chk",
    "__stpcpy_chk", "__stpncpy_chk", "__strcat_chk", "__strcpy_chk", "__strdup", "__strlcat_chk",
    "__strlcpy_chk", "__strlen_chk", "__strncat_chk", "__strncpy_chk", "__strndup", "__strtok_r",
    "__vsnprintf_chk", "__vsprintf_chk", "abort", "abs", "access", "aligned_alloc", "atof", "atoi",
    "atol", "atoll", "bcmp", "bcopy", "bzero", "calloc", "chmod", "chown", "clearerr", "clock",
    "clock_gettime", "close", "closedir", "ctermid", "execl", "execle", "execlp", "execv", "execve",
    "execvp", "execvpe", "fclose", "fdopen", "feof", "ferror", "fflush", "ffs", "ffsl", "ffsll",
    "fgetc", "fgetc_unlocked", "fgetpos", "fgets", "fgets_unlocked", "fileno", "flockfile", "fopen",
    "fopen64", "fork", "fprintf", "fputc", "fputc_unlocked", "fputs", "fputs_unlocked", "fread",
    "fread_unlocked", "free", "fscanf", "fseek", "fseeko", "fseeko64", "fsetpos", "fstat",
    "fstat64", "fstatvfs", "fstatvfs64", "ftell", "ftello", "ftello64", "ftrylockfile",
    "funlockfile", "fwrite", "fwrite_unlocked", "getc", "getc_unlocked", "getchar",
    "getchar_unlocked", "getenv", "getitimer", "getlogin_r", "getpwnam", "gets", "gettimeofday",
    "htonl", "htons", "isalnum", "isalpha", "isascii", "iscntrl", "isdigit", "isgraph", "islower",
    "isprint", "ispunct", "isspace", "isupper", "isxdigit", "labs", "lchown", "llabs", "lstat",
    "lstat64", "malloc", "memalign", "memccpy", "memchr", "memcmp", "memcpy", "memmove", "mempcpy",
    "memrchr", "memset", "mkdir", "mktime", "ntohl", "ntohs", "open", "open64", "opendir", "pclose",
    "perror", "popen", "posix_memalign", "pread", "printf", "putc", "putc_unlocked", "putchar",
    "putchar_unlocked", "puts", "pvalloc", "pwrite", "rand", "read", "readlink", "realloc",
    "reallocarray", "realpath", "remove", "rename", "rewind", "rmdir", "scanf", "setbuf",
    "setitimer", "setvbuf", "snprintf", "sprintf", "srand", "sscanf", "stat", "stat64", "statvfs",
    "statvfs64", "stpcpy", "stpncpy", "strcasecmp", "strcat", "strchr", "strcmp", "strcoll",
    "strcpy", "strcspn", "strdup", "strerror", "strlcat", "strlcpy", "strlen", "strncasecmp",
    "strncat", "strncmp", "strncpy", "strndup", "strnlen", "strpbrk", "strrchr", "strspn", "strstr",
    "strtod", "strtof", "strtok", "strtok_r", "strtol", "strtold", "strtoll", "strtoul", "strtoull",
    "strxfrm", "system", "time", "times", "tmpfile", "tmpfile64", "toascii", "tolower", "toupper",
    "uname", "ungetc", "unlink", "unsetenv", "utime", "utimes", "valloc", "vfprintf", "vfscanf",
    "vprintf", "vscanf", "vsnprintf", "vsprintf", "vsscanf", "wcslen", "write",
};

// Each also comes with the suffix `f` and `l`, and as `__NAME_finite`.
constexpr std::string_view math_functions[] = {
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cabs", "cbrt", "ceil", "copysign",
    "cos", "cosh", "erf", "erfc", "exp", "exp10", "exp2", "expm1", "fabs", "fdim", "floor", "fma",
    "fmax", "fmaximum_num", "fmin", "fminimum_num", "fmod", "frexp", "hypot", "ilogb", "ldexp",
    "lgamma", "llrint", "llround", "log", "log10", "log1p", "log2", "logb", "lrint", "lround",
    "modf", "nan", "nearbyint", "nextafter", "nexttoward", "pow", "remainder", "remquo", "rint",
    "round", "roundeven", "scalbln", "scalbn", "sin", "sincos", "sinh", "sqrt", "tan", "tanh",
    "tgamma", "trunc",
};
// clang-format on

static_assert(std::ranges::is_sorted(general_functions) && std::ranges::is_sorted(math_functions));

bool is_math_function(std::string_view name) {
  constexpr std::string_view prefix = "__";
  constexpr std::string_view suffix = "_finite";
  if (name.starts_with(prefix) && name.substr(prefix.size()).ends_with(suffix)) {
    name = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
  }
  if (std::ranges::binary_search(math_functions, name)) return true;
  return (name.ends_with('f') || name.ends_with('l')) &&
         std::ranges::binary_search(math_functions, name.substr(0, name.size() - 1));
}

}  // namespace

bool is_library_leaf(std::string_view name) {
  return std::ranges::binary_search(general_functions, name) || is_math_function(name);
}

}  // namespace rootwalk::passes
