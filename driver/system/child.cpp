#include "driver/system/child.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "driver/system/supervise.h"
#include "driver/system/system_error.h"

namespace rootwalk::driver {
namespace {

int attempt(const ChildTask& task, const Descriptor& channel) {
  try {
    return task(channel);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace

ChildOutcome run_in_child(const ChildTask& task, const ChildLimits& limits) {
  const Descriptor nothing = not_inherited(open("/dev/null", O_RDONLY));
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  Pipe channel = make_pipe();
  std::fflush(nullptr);  // Or else the child would print our buffered text again.
  const pid_t child = fork();
  if (child < 0) throw cannot("start a process");
  if (child == 0) {
    dup2(nothing.number(), STDIN_FILENO);
    dup2(out.writer.number(), STDOUT_FILENO);
    dup2(err.writer.number(), STDERR_FILENO);
    std::setvbuf(stdout, nullptr, _IONBF, 0);  // What it printed must outlast its being killed.
    alarm(limits.seconds + 1);                 // Ends it even if we are gone.
    _exit(attempt(task, channel.writer));
  }
  for (Pipe* pipe : {&out, &err, &channel}) pipe->writer.close();

  ChildOutcome outcome;
  const Stream streams[] = {{out.reader, outcome.out, limits.output_bytes},
                            {err.reader, outcome.err, limits.output_bytes},
                            {channel.reader, outcome.message, limits.message_bytes}};
  supervise(child, streams, limits.seconds, outcome);
  return outcome;
}

}  // namespace rootwalk::driver
