// The main of the test programs: runs the function that its argument names.
#include <dlfcn.h>
#include <malloc.h>

#include <cstddef>

extern "C" std::size_t bytes_from_malloc() { return mallinfo2().uordblks; }

int main(int argc, char** argv) {
  void* function = argc == 2 ? dlsym(RTLD_DEFAULT, argv[1]) : nullptr;
  if (!function) return 2;
  reinterpret_cast<void (*)()>(function)();
  return 0;
}
