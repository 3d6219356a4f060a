// An image loaded into this process, ready to run: what a linker and the system's loader would do
// with its object file, without either. It is built only for a machine that can run the code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emit/image.h"
#include "runtime/format/global_roots.h"

namespace rootwalk::emit {

// The address of a symbol that the image doesn't define, or null if there is none.
using Resolver = std::function<void*(const std::string& name)>;

struct LoadedSymbol {
  std::string name;
  void* address = nullptr;
  std::size_t size = 0;
};

// While it exists the code is mapped, and the unwinder knows its frames.
class LoadedImage {
 public:
  using Procedure = void (*)();

  // Throws if a symbol that the image uses is neither resolved nor weak, or is thread-local.
  LoadedImage(const Image& image, const Resolver& resolve);
  LoadedImage(const LoadedImage&) = delete;
  LoadedImage& operator=(const LoadedImage&) = delete;
  ~LoadedImage();

  void* address_of(SymbolId symbol) const { return reinterpret_cast<void*>(addresses_[symbol]); }
  void* find_function(std::string_view name) const;  // Null if the image doesn't define it.
  const std::vector<LoadedSymbol>& functions() const { return functions_; }
  const std::vector<LoadedSymbol>& variables() const { return variables_; }

  // With the functions' real addresses, for the runtime. Empty if there are no records.
  std::span<const std::uint8_t> stack_maps() const { return stack_maps_; }
  std::span<const global_roots::Run> global_roots() const { return global_roots_; }
  std::span<const std::uint8_t> barrier_note() const { return barrier_note_; }

  // In the order that a linker gives them. Call the constructors in this order, before `main`. Give
  // the destructors to `atexit` in this order, so that they run in the opposite one.
  const std::vector<Procedure>& constructors() const { return constructors_; }
  const std::vector<Procedure>& destructors() const { return destructors_; }

 private:
  std::shared_ptr<std::uint8_t> memory_;
  Table<SymbolId, std::uintptr_t> addresses_;
  std::vector<LoadedSymbol> functions_;
  std::vector<LoadedSymbol> variables_;
  std::span<const global_roots::Run> global_roots_;
  std::span<const std::uint8_t> stack_maps_;
  std::span<const std::uint8_t> barrier_note_;
  std::uint8_t* unwind_table_ = nullptr;
  std::vector<Procedure> constructors_;
  std::vector<Procedure> destructors_;
};

}  // namespace rootwalk::emit
