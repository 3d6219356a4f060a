#include "driver/system/child.h"

#include <fcntl.h>

#include <cstdio>

#include "driver/commands/invocation.h"
#include "driver/system/supervise.h"

namespace rootwalk::driver {
namespace {

int attempt(const std::function<int(const Descriptor&)>& work, const Descriptor& channel) {
  try {
    return work(channel);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return bad_input;
  }
}

}  // namespace

ChildOutcome run_in_child(const std::function<int(const Descriptor& channel)>& work,
                          const ChildLimits& limits) {
  const Descriptor nothing = not_inherited(open("/dev/null", O_RDONLY));
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  Pipe channel = make_pipe();
  std::fflush(nullptr);  // Or else the child would print our buffered text again.
  const pid_t child = fork();
  if (child < 0) throw failure("start a process");
  if (child == 0) {
    dup2(nothing.number(), STDIN_FILENO);
    dup2(out.writer.number(), STDOUT_FILENO);
    dup2(err.writer.number(), STDERR_FILENO);
    std::setvbuf(stdout, nullptr, _IONBF, 0);  // What it printed must outlast its being killed.
    alarm(limits.seconds + 1);                 // Ends it even if we are gone.
    _exit(attempt(work, channel.writer));
  }
  for (Pipe* pipe : {&out, &err, &channel}) pipe->writer.close();

  ChildOutcome outcome;
  const Stream streams[] = {{out.reader, outcome.out, limits.output_bytes},
                            {err.reader, outcome.err, limits.output_bytes},
                            {channel.reader, outcome.message, limits.message_bytes}};
  watch(child, streams, limits.seconds, outcome);
  return outcome;
}

}  // namespace rootwalk::driver
