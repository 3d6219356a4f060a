// Makes a program's output depend on its values, so that a wrong one shows.
#pragma once

#include <cstddef>

#include "random/body.h"

namespace rootwalk::random {

// Prints a digest of most of the values that entered the scope since it had this size.
void observe(Body& body, std::size_t first);

}  // namespace rootwalk::random
