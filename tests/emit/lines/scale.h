static inline __attribute__((always_inline)) long twice(long x) {
  rw_collect();
  return x * 2;
}

__attribute__((weak)) long thrice(long x) {
  rw_collect();
  return x * 3;
}
