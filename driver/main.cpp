// The `rootwalk` tool.
#include <cstdio>
#include <cstdlib>
#include <new>

#include "driver/files.h"
#include "driver/invocation.h"
#include "driver/session.h"

namespace rootwalk::driver {
namespace {

int perform(Session& session, const Invocation& invocation) {
  try {
    refuse_to_overwrite(invocation.output, invocation.inputs);
    invocation.command(session, invocation);
    return success;
  } catch (const Error& error) {
    session.report(error.diagnostics());
  } catch (const std::bad_alloc&) {
    std::fputs("rootwalk: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    session.report(Error(error.what()).diagnostics());
  }
  return bad_input;
}

}  // namespace
}  // namespace rootwalk::driver

int main(int count, char** words) {
  using namespace rootwalk::driver;
  const auto parsed = parse_command_line(count, words);
  if (const int* status = std::get_if<int>(&parsed)) return *status;

  // Unlike `return`, `exit` doesn't take the compilation apart piece by piece.
  Session session;
  std::exit(perform(session, std::get<Invocation>(parsed)));
}
