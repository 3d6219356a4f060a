// One call of each kind. The kernel leaves -11, 13, 120, 20 and 24.
#include "gpu.h"

struct Record {
  char tag;
  int id;
  double weight;
};
typedef float Float4 __attribute__((vector_size(16)));

int narrow(signed char a, unsigned short b, _Bool c);
double mixed(float a, double b, long c, const int* p);
long by_value(struct Record r);
struct Record make(int id);
Float4 scale(Float4 v, float by);
long factorial(long n);

#ifdef CALLEES
int narrow(signed char a, unsigned short b, _Bool c) { return a * b + c; }
double mixed(float a, double b, long c, const int* p) { return a * b + c + *p; }
long by_value(struct Record r) { return r.tag + r.id + (long)r.weight; }
struct Record make(int id) { return (struct Record){'r', id, id / 2.0}; }
Float4 scale(Float4 v, float by) { return v * by; }
long factorial(long n) { return n < 2 ? 1 : n * factorial(n - 1); }
#else
KERNEL void kernel(long* out, int n) {
  long (*volatile indirect)(long) = factorial;
  out[0] = narrow(-3, n, 1);
  out[1] = mixed(1.5f, 2.0, 6, &n);
  out[2] = by_value(make(n));
  out[3] = scale((Float4){1, 2, 3, 4}, 5)[3];
  out[4] = indirect(n);
}
#endif
