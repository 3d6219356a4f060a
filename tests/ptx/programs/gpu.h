// Lets one C file be a GPU's program and a native one, which ../native.c runs.
//
// Each program has two halves, which are compiled apart so that one may be ours and the other
// llc's: with -DCALLEES the functions, and without it the kernel, which fills `out`.
#ifdef __NVPTX__
#define KERNEL __attribute__((nvptx_kernel))
#define GLOBAL __attribute__((address_space(1)))
#define SHARED __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))
#define LOCAL __attribute__((address_space(5)))
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define THREADS __nvvm_read_ptx_sreg_ntid_x()
#define BLOCK __nvvm_read_ptx_sreg_ctaid_x()
#define BLOCKS __nvvm_read_ptx_sreg_nctaid_x()
#else
#define KERNEL
#define GLOBAL
#define SHARED
#define CONSTANT
#define LOCAL
extern _Thread_local int THREAD;
extern int THREADS, BLOCK, BLOCKS;
void __syncthreads(void);
#endif

#define APART __attribute__((noinline))
#define VECTOR(count) __attribute__((ext_vector_type(count)))

static inline long bits(double number) {
  long word;
  __builtin_memcpy(&word, &number, sizeof word);
  return word;
}
