// Making an executable: the system's C++ compiler links the objects with the runtime's archive.
#pragma once

#include <span>
#include <string>

namespace rootwalk::driver {

// Only for a host that can run the result. Writes nothing unless the link succeeds.
void link_executable(std::span<const std::string> objects, const std::string& output);

}  // namespace rootwalk::driver
