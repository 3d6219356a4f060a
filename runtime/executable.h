// Where this process's own executable is. The runtime reads names from it, and the tool finds
// the runtime's archive beside it.
#pragma once

namespace rootwalk::runtime {

// A path that opens the file, perhaps through a link. Only Linux is asked, as only it runs code.
const char* executable_path();

}  // namespace rootwalk::runtime
