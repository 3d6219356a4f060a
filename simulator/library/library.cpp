// The library as a whole, and those of its functions that end the program or call back into it.
#include "simulator/library/library.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "simulator/library/doors.h"

namespace rootwalk::simulator {

// ---- Arguments ----

namespace {

// The registers are saved in this order: six of 8 bytes, and eight of 16.
constexpr unsigned integer_registers = argument_registers.size(), float_registers = 8;
constexpr unsigned saved_floats = 8 * integer_registers;

}  // namespace

Arguments::Arguments(Libc& libc, Address list)
    : libc_(libc),
      stack_(libc.memory.read<Address>(list + 8)),
      saved_(libc.memory.read<Address>(list + 16)),
      integers_(libc.memory.read<std::uint32_t>(list) / 8),
      floats_((libc.memory.read<std::uint32_t>(list + 4) - saved_floats) / 16) {}

std::uint64_t Arguments::integer() {
  if (integers_ >= integer_registers) return from_stack();
  if (saved_) return libc_.memory.read<std::uint64_t>(saved_ + 8 * integers_++);
  return libc_.processor[argument_registers[integers_++]];
}

std::uint64_t Arguments::floating() {
  if (floats_ >= float_registers) return from_stack();
  if (saved_) return libc_.memory.read<std::uint64_t>(saved_ + saved_floats + 16 * floats_++);
  return libc_.processor[static_cast<Register>(number(Register::Xmm0) + floats_++)];
}

// ---- Calling back, and leaving ----

void Libc::exit(int status) {
  while (!exit_handlers.empty()) {
    const auto [function, argument] = exit_handlers.back();
    exit_handlers.pop_back();
    processor.call(function, {argument});
  }
  throw Exit{status};
}

namespace {

int at_exit(Libc& c, Address function, Address argument) {
  constexpr std::size_t most = 1 << 20;
  if (c.exit_handlers.size() == most) return -1;
  c.exit_handlers.emplace_back(function, argument);
  return 0;
}

int compare_with(Libc& c, Address function, Address a, Address b) {
  return static_cast<int>(c.processor.call(function, {a, b}));
}

// A merge sort, as glibc's is, so that equal elements end in the same order as they do natively.
void merge_sort(Libc& c, Address first, Size count, Size size, Address compare) {
  if (count < 2 || size == 0) return;
  const Address middle = first + count / 2 * size, end = first + count * size;
  merge_sort(c, first, count / 2, size, compare);
  merge_sort(c, middle, count - count / 2, size, compare);
  std::vector<std::uint8_t> merged;
  for (Address left = first, right = middle; left != middle;) {
    Address& least = right == end || compare_with(c, compare, left, right) <= 0 ? left : right;
    const auto element = c.source(least, size);
    merged.insert(merged.end(), element.begin(), element.end());
    least += size;
  }
  std::ranges::copy(merged, c.target(first, merged.size()).begin());
}

Address binary_search(Libc& c, Address key, Address first, Size count, Size size, Address compare) {
  for (Size low = 0, high = count; low < high;) {
    const Size middle = low + (high - low) / 2;
    const int order = compare_with(c, compare, key, first + middle * size);
    if (order == 0) return first + middle * size;
    order < 0 ? high = middle : low = middle + 1;
  }
  return 0;
}

// A `jmp_buf` holds these, and then the return address.
constexpr std::array jump_registers = {Register::Rbx, Register::Rbp, Register::R12, Register::R13,
                                       Register::R14, Register::R15, Register::Rsp};

int set_jump(Libc& c, Address buffer) {
  for (const Register reg : jump_registers) c.memory.write((buffer += 8) - 8, c.processor[reg]);
  c.memory.write(buffer, c.memory.read<Address>(c.processor[Register::Rsp]));
  return 0;
}

int long_jump(Libc& c, Address buffer, int value) {
  const auto words = c.memory.read<std::array<Address, jump_registers.size() + 1>>(buffer);
  for (std::size_t i = 0; i < jump_registers.size(); ++i) c.processor[jump_registers[i]] = words[i];
  c.processor[Register::Rsp] += 8;
  c.processor.jump(words.back());
  return value == 0 ? 1 : value;
}

// glibc's sequence: each word is the sum of those 3 and 31 before it, and loses its lowest bit.
int next_random(Libc& c) {
  std::vector<std::uint32_t>& words = c.random;
  words.push_back(words.end()[-3] + words.end()[-31]);
  words.erase(words.begin());
  return static_cast<int>(words.back() >> 1);
}

void seed_random(Libc& c, int seed) {
  constexpr Long modulus = INT32_MAX;
  c.random = {static_cast<std::uint32_t>(seed == 0 ? 1 : seed)};
  while (c.random.size() < 31) {
    const Long last = static_cast<std::int32_t>(c.random.back());
    c.random.push_back((16807 * last % modulus + modulus) % modulus);
  }
  std::rotate(c.random.begin(), c.random.begin() + 3, c.random.end());
  for (int discarded = 0; discarded < 310; ++discarded) next_random(c);
}

// clang-format off
constexpr LibraryFunction control_functions[] = {
    {"exit",  [](Libc& c, int status) { c.exit(status); }},
    {"_exit", [](Libc&, int status) { throw Exit{status, false}; }},
    {"_Exit", [](Libc&, int status) { throw Exit{status, false}; }},
    {"abort", [](Libc&) { throw LibraryStop{}; }},
    {"atexit", [](Libc& c, Address function) { return at_exit(c, function, 0); }},
    {"__cxa_atexit", plain<at_exit>},
    {"__assert_fail", [](Libc& c, Text claim, Text file, unsigned line, Text function) {
       throw LibraryStop{LibraryStop::Kind::Abort,
           fmt::format("{}: {}:{}: {}: Assertion `{}' failed", c.program, file, line, function, claim)};
     }},
    {"__errno_location", [](Libc&) { return variable::error_number; }},

    {"qsort", plain<merge_sort>},  {"bsearch", plain<binary_search>},
    {"setjmp", plain<set_jump>},   {"_setjmp", plain<set_jump>},
    {"longjmp", plain<long_jump>}, {"_longjmp", plain<long_jump>},
    {"__longjmp_chk", plain<long_jump>},

    {"rand", plain<next_random>},  {"srand", plain<seed_random>},
    {"random", plain<next_random>}, {"srandom", plain<seed_random>},
    {"clock", [](Libc&) { return static_cast<Long>(1e6 * std::clock() / CLOCKS_PER_SEC); }},
    {"time", [](Libc& c, Address copy) {
       const Long now = std::time(nullptr);
       if (copy) c.memory.write(copy, now);
       return now;
     }},
};
// clang-format on

constexpr std::array<std::string_view, 3> stream_names = {"stdin", "stdout", "stderr"};

}  // namespace

// ---- The library ----

Library::Library(Processor& processor, std::string program)
    : state_(new State{processor, std::move(program)}) {
  Memory& memory = processor.memory();
  memory.map(library_variables_begin, variable::end - library_variables_begin, Rights::ReadWrite,
             "the C library's variables");
  for (const Address i : {0, 1, 2}) {
    memory.write(variable::streams + 8 * i, variable::files + variable::file_bytes * i);
  }
  fill_character_tables(memory);
  seed_random(*state_, 1);
}

Library::~Library() = default;

bool Library::is_variable(std::string_view name) {
  return std::ranges::count(stream_names, name) != 0;
}

Address Library::find(std::string_view name) {
  if (is_variable(name)) {
    return variable::streams + 8 * (std::ranges::find(stream_names, name) - stream_names.begin());
  }
  // glibc's headers rename `scanf` and `strtol` for the version of C that is being compiled.
  for (const std::string_view prefix : {"__isoc99_", "__isoc23_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const auto table : {std::span<const LibraryFunction>(control_functions), stdio_functions(),
                           string_functions(), malloc_functions(), math_functions()}) {
    const auto row = std::ranges::find(table, name, &LibraryFunction::name);
    if (row == table.end()) continue;
    Address& door = state_->doors[row->name];
    if (door != 0) return door;
    return door = state_->processor.add_door(std::string(name),
                                             [&libc = *state_, run = row->run] { run(libc); });
  }
  return 0;
}

void Library::at_exit(Address function) { state_->exit_handlers.emplace_back(function, 0); }

void Library::exit(int status) { state_->exit(status); }

}  // namespace rootwalk::simulator
