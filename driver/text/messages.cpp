#include "driver/text/messages.h"

namespace rootwalk::driver {

std::string render_messages(const Source* source, const Diagnostics& diagnostics) {
  const Source tool("rootwalk", "");
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    text += render(diagnostic.position ? *source : tool, diagnostic);
  }
  return text;
}

}  // namespace rootwalk::driver
