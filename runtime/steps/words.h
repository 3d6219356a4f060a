// What the runtime's steps measure memory in. The numbers have 64 bits on any machine, since they
// are the compiled program's. If that is simulated, an Address is no C++ pointer.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rootwalk::steps {

using Word = std::uint64_t;
using Address = std::uint64_t;

inline constexpr std::size_t word_size = sizeof(Word);

}  // namespace rootwalk::steps
