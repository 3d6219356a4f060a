// What a file of PTX has before its functions' bodies.
//
// A name must be declared before it is used, even in an initializer. So every function is declared
// first, and then each variable follows those whose addresses it holds:
//
//     @last = global ptr @count        .visible .global .align 4 .u8 count[4] = {7};
//     @count = global i32 7            .visible .global .align 8 .u64 last[1] = {generic(count)};

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"
#include "target/ptx/parts.h"

namespace rootwalk::ptx {
namespace {

constexpr std::uint64_t most_initialized_bytes = 1 << 26;

bool is_private(const ir::Global& global) {
  return global.linkage == ir::Linkage::Internal || global.linkage == ir::Linkage::Private;
}

bool is_word_letter(char letter) {
  return ir::is_name_letter(letter) && letter != '.' && letter != '-';
}

// `ptxas` keeps a few words for itself.
bool can_spell(std::string_view name) {
  constexpr std::string_view reserved[] = {
      "", "_", "$", "A7", "WARP_SZ", "inlined_at", "function_name"};
  return std::ranges::count(reserved, name) == 0 && !ir::is_digit(name[0]) &&
         std::ranges::all_of(name, is_word_letter);
}

std::string_view spell_linkage(const ir::Global& global) {
  if (!global.is_defined()) return ".extern ";
  if (is_private(global)) return "";
  return global.linkage == ir::Linkage::External ? ".visible " : ".weak ";
}

// A variable's first value: its bytes up to the last that is not zero, and the addresses in it.
struct Contents {
  std::vector<std::uint8_t> bytes;
  std::map<std::uint64_t, ir::Constant> addresses;  // By offset.
};

void flatten(const ir::Module& module, const ir::Global& variable, ir::ValueId id,
             std::uint64_t offset, Contents& contents) {
  const ir::Constant& constant = module.constants[id];
  const ir::Type& type = module.types[constant.type];
  const auto reach = [&](std::uint64_t end) {
    if (end > most_initialized_bytes) {
      fail_at(variable.position, "unsupported: an initializer of more than {} bytes on nvptx64",
              most_initialized_bytes);
    }
    contents.bytes.resize(end);
  };
  const auto add = [&](std::uint8_t byte) {
    ++offset;
    if (byte == 0) return;
    reach(offset);
    contents.bytes.back() = byte;
  };
  switch (constant.kind) {
    case ir::ConstantKind::Undef:
    case ir::ConstantKind::Poison:
    case ir::ConstantKind::Zero: return;
    case ir::ConstantKind::Number:
      for (unsigned bit = 0; bit < type.bits; bit += 8) {
        add((bit < 64 ? constant.low : constant.high) >> bit % 64);
      }
      return;
    case ir::ConstantKind::Bytes:
      for (const char byte : module.constants.bytes(constant)) add(byte);
      return;
    case ir::ConstantKind::Address: contents.addresses[offset] = constant; return reach(offset + 8);
    case ir::ConstantKind::Aggregate:
      if (type.kind == ir::TypeKind::Vector && has_odd_lanes(module.types, constant.type)) {
        fail_at(variable.position, "unsupported: an initializer with a '{}' on nvptx64",
                ir::print_type(module, constant.type));
      }
      for (std::size_t index = 0; index < constant.contents.count; ++index) {
        flatten(module, variable, module.constants.elements(constant)[index],
                offset + module.types.member_offset(constant.type, index), contents);
      }
  }
}

// `ptxas` knows no address of shared memory. And once the parser has folded an address to an
// integer, we can't tell whether it was first cast to a generic one.
std::string spell_address(const ir::Module& module, const ir::Global& variable,
                          const ir::Constant& address, Globals& globals) {
  const ir::Global& target = module.globals[address.global];
  const ir::Type& type = module.types[address.type];
  const std::string_view space = state_space(std::max(target.address_space, 1U));
  const bool is_generic = type.address_space == 0;
  if (address.relative_to || type.bits != 64 || space == "shared" ||
      (type.kind != ir::TypeKind::Pointer && target.address_space != 0) ||
      (!is_generic && state_space(type.address_space) != space)) {
    fail_at(variable.position, "unsupported: this use of {}'s address in an initializer on nvptx64",
            ir::global_name(module, address.global));
  }
  std::string text = globals.name(address.global);
  if (is_generic && target.kind == ir::GlobalKind::Variable)
    text = fmt::format("generic({})", text);
  return address.low == 0 ? text
                          : fmt::format("{}+{}", text, static_cast<std::int64_t>(address.low));
}

// It is an array of bytes; or of words, if it holds addresses. Where those are not aligned, each
// byte of one is picked out by a mask.
std::string spell_variable(const ir::Module& module, ir::GlobalId id, Contents contents,
                           Globals& globals) {
  const ir::Global& variable = module.globals[id];
  const ir::Type& type = module.types[variable.type];
  const std::uint32_t alignment = variable.alignment != 0 ? variable.alignment : type.alignment;
  std::uint64_t offsets = type.size | alignment;
  for (const auto& [offset, address] : contents.addresses) offsets |= offset;
  const unsigned unit = !contents.addresses.empty() && offsets % 8 == 0 ? 8 : 1;

  std::string values;
  contents.bytes.resize(align_up(contents.bytes.size(), unit));
  for (std::uint64_t at = 0; at < contents.bytes.size();) {
    const auto address = contents.addresses.find(at);
    if (address == contents.addresses.end()) {
      std::uint64_t value = 0;
      for (unsigned byte = 0; byte < unit; ++byte)
        value |= std::uint64_t{contents.bytes[at++]} << 8 * byte;
      append(values, std::to_string(value));
      continue;
    }
    const std::string text = spell_address(module, variable, address->second, globals);
    for (unsigned byte = 0; byte < 8; byte += unit, at += unit) {
      append(values, unit == 8 ? text : fmt::format("{:#x}({})", 0xFFULL << 8 * byte, text));
    }
  }
  const std::string_view space = state_space(std::max(variable.address_space, 1U));
  if (space == "shared" && !values.empty()) {
    fail_at(variable.position, "unsupported: an initializer for shared memory, which has none");
  }
  const bool has_size = type.size != 0 || variable.is_defined();
  return fmt::format("{}.{} .align {} .u{} {}[{}]{};\n", spell_linkage(variable), space, alignment,
                     8 * unit, globals.name(id),
                     has_size ? std::to_string(std::max<std::uint64_t>(type.size / unit, 1)) : "",
                     values.empty() ? "" : fmt::format(" = {{{}}}", values));
}

}  // namespace

// A private name such as `.str` can be changed. Its number keeps it apart from any other.
std::string Globals::name(ir::GlobalId id) {
  const ir::Global& global = module_.globals[id];
  is_used_[id] = true;
  if (can_spell(global.name)) return global.name;
  if (!is_private(global)) {
    fail_at(global.position, "unsupported: the name {}, which PTX can't spell",
            ir::global_name(module_, id));
  }
  std::string letters = global.name;
  std::ranges::replace_if(letters, [](char letter) { return !is_word_letter(letter); }, '_');
  return fmt::format("%_{}${}", letters, id.index);
}

std::string Globals::header(ir::GlobalId function) {
  const ir::Global& global = module_.globals[function];
  isel::CallDescription call;
  isel::describe_function(module_, global, call);
  refuse_unsupported(module_, call, global.position);
  return fmt::format("{}{} {}", spell_linkage(global),
                     global.convention == ir::CallingConvention::Kernel ? ".entry" : ".func",
                     spell_signature(module_.types, call, name(function)));
}

// Sorts the variables as it writes them: one is ready when all that it points to are written.
std::string Globals::declarations() {
  Table<ir::GlobalId, Contents> contents(module_.globals.size());
  Table<ir::GlobalId, std::vector<ir::GlobalId>> holders(module_.globals.size());
  Table<ir::GlobalId, std::uint32_t> awaited(module_.globals.size());
  for (const ir::GlobalId id : module_.globals.ids()) {
    const ir::Global& global = module_.globals[id];
    if (!global.initializer || !global.is_defined() || global.name.starts_with("llvm.")) continue;
    is_used_[id] = true;
    flatten(module_, global, global.initializer, 0, contents[id]);
    for (const auto& [offset, address] : contents[id].addresses) {
      is_used_[address.global] = true;
      if (module_.globals[address.global].kind == ir::GlobalKind::Function) continue;
      holders[address.global].push_back(id);
      ++awaited[id];
    }
  }

  std::string text;
  std::vector<ir::GlobalId> ready;
  for (const ir::GlobalId id : module_.globals.ids()) {
    if (!is_used_[id]) continue;
    if (module_.globals[id].kind == ir::GlobalKind::Function) {
      text += header(id) + ";\n";
    } else if (awaited[id] == 0) {
      ready.push_back(id);
    }
  }
  for (std::size_t next = 0; next < ready.size(); ++next) {
    const ir::GlobalId id = ready[next];
    text += spell_variable(module_, id, std::move(contents[id]), *this);
    for (const ir::GlobalId holder : holders[id]) {
      if (--awaited[holder] == 0) ready.push_back(holder);
    }
  }
  for (const ir::GlobalId id : module_.globals.ids()) {
    if (awaited[id] == 0) continue;
    fail_at(module_.globals[id].position,
            "unsupported: the addresses in the initializer of {} lead round a circle, and PTX must "
            "define each variable before it is named",
            ir::global_name(module_, id));
  }
  return text;
}

}  // namespace rootwalk::ptx
