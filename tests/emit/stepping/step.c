// Runs frames.ll one instruction at a time, and unwinds to the caller from each.
#include <signal.h>
#include <stdio.h>
#include <unwind.h>

long early_exit(long);
void touch(void* address) { (void)address; }

static volatile int steps, failures;

// Calls early_exit with the trap flag set, and with known values in the callee-saved registers.
long stepped(long n);
extern char stepped_end[];
__asm__(
    "stepped: .cfi_startproc; .cfi_undefined rip\n"
    ".irp reg, rbx, rbp, r12, r13, r14, r15; push %\\reg; mov $77, %\\reg; .endr\n"
    "push %rax; pushf; orl $256, (%rsp); popf\n"
    "call early_exit\n"
    "pushf; andl $~256, (%rsp); popf\n"
    "stepped_end: pop %rcx\n"
    ".irp reg, r15, r14, r13, r12, rbp, rbx; pop %\\reg; .endr\n"
    "ret; .cfi_endproc");

static _Unwind_Reason_Code visit(struct _Unwind_Context* context, void* is_right) {
  const char* const address = (char*)_Unwind_GetIP(context);
  if (address < (char*)stepped || address > stepped_end) return _URC_NO_REASON;
  static const int callee_saved[] = {3, 6, 12, 13, 14, 15};
  *(int*)is_right = 1;
  for (int i = 0; i < 6; ++i) *(int*)is_right &= _Unwind_GetGR(context, callee_saved[i]) == 77;
  return _URC_END_OF_STACK;
}

static void on_step(int signal) {
  (void)signal;
  int is_right = 0;
  // NOLINTNEXTLINE(bugprone-signal-handler): unwinding from a signal is what is being tested.
  _Unwind_Backtrace(visit, &is_right);
  steps += 1;
  failures += !is_right;
}

int main(void) {
  signal(SIGTRAP, on_step);
  const long result = stepped(5);
  printf("result %ld, %s steps, %d failures\n", result, steps > 80 ? "many" : "few", failures);
}
