#include "simulator/process.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "ir/bits.h"
#include "runtime/report/report.h"
#include "runtime/start/start.h"

namespace rootwalk::simulator {
namespace {

constexpr Address image_begin = 0x40'0000;
constexpr Address image_limit =
    0x8000'0000;  // Any two places must be within 32 bits of each other.

}  // namespace

// ---- Loading ----

Process::Process(std::span<const emit::Image* const> images, const std::string& name)
    : library_(machine_.processor, name) {
  std::uint32_t count = 0;
  for (const emit::Image* image : images) {
    first_symbols_.push_back(std::exchange(count, count + image->symbols.size()));
  }
  const auto resolve_or_refuse = [&](emit::SymbolId id) {
    const std::size_t input =
        std::ranges::upper_bound(first_symbols_, id.index) - first_symbols_.begin() - 1;
    const emit::Symbol& symbol =
        images[input]->symbols[emit::SymbolId{id.index - first_symbols_[input]}];
    const Address address = resolve(symbol.name);
    if (address != 0 || symbol.binding == emit::Binding::Weak) return address;
    throw InputError(
        {symbol.position, fmt::format("unsupported: no input defines @{}, which is either missing "
                                      "from the program, or beyond the simulator: that has only "
                                      "the common C library, without threads, coroutines or files",
                                      symbol.name)},
        input);
  };
  image_ = emit::load(
      emit::combine(images),
      [&](std::uint64_t size, std::uint64_t alignment) { return allocate(size, alignment); },
      resolve_or_refuse);

  const auto map = [&](const emit::LoadedPart& part, Rights rights, const char* what) {
    if (!part.bytes.empty()) machine_.memory.borrow(part.address, part.bytes, rights, what);
  };
  map(image_.code, Rights::Read, "the code");
  map(image_.constants, Rights::Read, "the constants");
  map(image_.writables, Rights::ReadWrite, "the variables");
  for (const emit::LoadedPart& table : image_.unwind_tables) machine_.add_unwind_table(table);
}

emit::Block Process::allocate(std::uint64_t size, std::uint64_t alignment) {
  const Address address = align_up(image_begin, alignment);
  if (address + size <= image_limit) {
    image_bytes_.reset(static_cast<std::uint8_t*>(std::calloc(size + 1, 1)), std::free);
  }
  if (!image_bytes_) {
    throw Error(
        fmt::format("unsupported: the simulator has no room for a program of {} bytes", size));
  }
  return {address, image_bytes_.get()};
}

Address Process::resolve(const std::string& name) {
  Address address = machine_.find_in_runtime(name);
  if (address == 0) address = library_.find(name);
  if (!processor().door_at(address).empty()) machine_.name_code(name, address);
  return address;
}

Address Process::address_of(std::size_t input, emit::SymbolId symbol) const {
  return image_.addresses[emit::SymbolId{first_symbols_[input] + symbol.index}];
}

// ---- Running ----

// They go on the stack, as a kernel puts them. Returns `argv`. An empty environment follows it.
Address Process::push_arguments(std::span<const std::string> arguments) {
  Address& top = processor()[Register::Rsp];
  std::vector<Address> pointers;
  for (const std::string& argument : arguments) {
    top -= argument.size() + 1;
    std::ranges::copy(argument, machine_.memory.writable(top, argument.size()).begin());
    pointers.push_back(top);
  }
  pointers.resize(pointers.size() + 2);
  top = (top - pointers.size() * sizeof(Address)) / 16 * 16;
  for (std::size_t i = 0; i < pointers.size(); ++i) {
    machine_.memory.write(top + i * sizeof(Address), pointers[i]);
  }
  return top;
}

void Process::run(std::span<const std::string> arguments, runtime::Options options) {
  if (options.million_instructions != 0) {
    processor().budget = options.million_instructions * std::uint64_t{1'000'000};
  }
  runtime::start_runtime(std::move(options));
  try {
    const Address argv = push_arguments(arguments);
    const Address environment = argv + (arguments.size() + 1) * sizeof(Address);
    rootwalk_stack_base = argv;
    for (const Address destructor : image_.destructors) library_.at_exit(destructor);
    for (const Address constructor : image_.constructors) {
      processor().call(constructor, {arguments.size(), argv, environment});
    }
    library_.exit(
        static_cast<int>(processor().call(image_.main, {arguments.size(), argv, environment})));
  } catch (const Exit& exit) {
    if (exit.flushes) std::exit(exit.status);
    std::_Exit(exit.status);
  } catch (const Fault& fault) {
    report(fault);
  } catch (const LibraryStop& stop) {
    if (stop.kind == LibraryStop::Kind::Unsupported) {
      runtime::stop(runtime::StopStatus::Misuse,
                    "unsupported: " + runtime::printable(stop.message));
    }
    runtime::stop(runtime::StopStatus::Signal, runtime::crash::abort,
                  stop.message.empty() ? "" : "note: " + stop.message + '\n');
  }
}

// A return or a jump leaves no return address that would say where it came from.
bool Process::has_just_called(Address instruction) {
  constexpr Address longest_instruction = 15;
  const auto top = runtime::the_system().words_if_mapped(processor()[Register::Rsp], 1);
  return !processor().door_at(instruction).empty() ||
         (!top.empty() && top[0] - instruction <= longest_instruction);
}

void Process::report(const Fault& fault) {
  using runtime::StopStatus;
  namespace crash = runtime::crash;
  switch (fault.kind) {
    case Fault::Kind::Execute:
      if (has_just_called(fault.instruction)) machine_.note_wild_jump();
      [[fallthrough]];
    case Fault::Kind::Read:
    case Fault::Kind::Write: machine_.stop_on_bad_access(fault.address);
    case Fault::Kind::Divide: runtime::stop(StopStatus::Signal, crash::division);
    case Fault::Kind::Trap: runtime::stop(StopStatus::Signal, crash::trap);
    case Fault::Kind::Breakpoint: runtime::stop(StopStatus::Signal, crash::breakpoint);
    case Fault::Kind::TooDeep:
      runtime::stop(StopStatus::OutOfMemory,
                    "stack overflow (too many callbacks are under way at once for the simulator)");
    case Fault::Kind::Endless: break;
  }
  runtime::stop(
      StopStatus::Signal,
      fmt::format("still running after {} million instructions; is there an endless loop?",
                  runtime::options().million_instructions),
      "note: the option --max-instructions sets the simulator's limit, "
      "in millions, and 0 is for none\n");
}

}  // namespace rootwalk::simulator
