#include "passes/shadow_stack.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <string>
#include <utility>

#include "ir/edit.h"
#include "ir/prose.h"

namespace rootwalk::passes {
namespace {

using namespace ir;

// Lowers one function.
class ShadowFrame {
 public:
  // `names` are those that the module's globals have taken.
  ShadowFrame(Module& module, Function& function, ValueId chain, std::set<std::string>& names)
      : module_(module), function_(function), chain_(chain), names_(names) {}

  std::vector<ValueId> lower() {
    read_intrinsics();
    if (roots_.empty()) return {};
    push_entry();
    catch_exceptions();
    pop_at_exits();
    return roots_;
  }

 private:
  static constexpr std::uint8_t log2_word = 3;

  void read_intrinsics() {
    std::vector<ValueId> plain_roots;
    std::vector<ValueId> removed;
    std::vector<ValueId> lifetimes;
    Table<ValueId, bool> is_root(function_.values.size());
    for (const BlockId block : function_.layout) {
      for (const ValueId id : function_.blocks[block].instructions) {
        const Intrinsic intrinsic = intrinsic_of(module_, function_, id);
        if (intrinsic == Intrinsic::None) continue;
        if (function_[id].is_terminator() && is_lowered_here(intrinsic)) {
          fail_at(function_[id].position, "unsupported: an invoke of this intrinsic");
        }
        const std::span<const ValueId> given = function_.call_operands(id).arguments;
        if (intrinsic == Intrinsic::GcRead) {
          make_access(id, Opcode::Load, std::array{given[1]});
        } else if (intrinsic == Intrinsic::GcWrite) {
          make_access(id, Opcode::Store, std::array{given[0], given[2]});
        } else if (intrinsic == Intrinsic::LifetimeStart || intrinsic == Intrinsic::LifetimeEnd) {
          lifetimes.push_back(id);
        } else if (intrinsic == Intrinsic::GcRoot) {
          removed.push_back(id);
          const ValueId slot = without_casts(given[0]);
          if (is_root[slot]) continue;
          is_root[slot] = true;
          // Those with metadata come first, so that the map can end with the last of them.
          const bool is_plain =
              is_number(module_, given[1]) && signed_value(module_, given[1]) == 0;
          (is_plain ? plain_roots : roots_).push_back(slot);
          if (!is_plain) metadata_.push_back(given[1]);
        }
      }
    }
    roots_.insert(roots_.end(), plain_roots.begin(), plain_roots.end());
    // A root lives as long as its entry does.
    for (const ValueId marker : lifetimes) {
      const ValueId slot = without_casts(function_.call_operands(marker).arguments.back());
      if (slot.is_local() && is_root[slot]) removed.push_back(marker);
    }
    remove_instructions(function_, removed);
  }

  static bool is_lowered_here(Intrinsic intrinsic) {
    return intrinsic == Intrinsic::GcRoot || intrinsic == Intrinsic::GcRead ||
           intrinsic == Intrinsic::GcWrite;
  }

  ValueId without_casts(ValueId value) const {
    while (value.is_local() && function_[value].opcode == Opcode::BitCast) {
      value = function_.operands(value)[0];
    }
    return value;
  }

  void make_access(ValueId id, Opcode opcode, std::span<const ValueId> operands) {
    Value& access = function_[id];
    access.opcode = opcode;
    access.log2_alignment = log2_word;
    access.call = {};
    access.operands = function_.operand_pool.add(operands);
  }

  ValueId add_frame_map() {
    std::vector<ValueId> counts = {module_.number(types::i32, std::ssize(roots_)),
                                   module_.number(types::i32, std::ssize(metadata_))};
    counts.insert(counts.end(), metadata_.begin(), metadata_.end());
    std::vector<TypeId> fields;
    fields.reserve(counts.size());
    for (const ValueId field : counts) fields.push_back(module_.constants[field].type);
    const TypeId type = module_.types.structure(fields);

    const Global& owner = module_.globals[function_.global];
    std::string name = "__gc_" + owner.name;
    while (!names_.insert(name).second) name += ".map";
    return module_.address_of(
        module_.globals.add({.name = name,
                             .linkage = Linkage::Internal,
                             .position = owner.position,
                             .type = type,
                             .is_constant = true,
                             .initializer = module_.constants.aggregate(type, counts)}));
  }

  // Each alloca becomes the address of its field, and so keeps its name and its uses.
  void push_entry() {
    std::vector<TypeId> fields = {types::pointer, types::pointer};
    for (const ValueId root : roots_) fields.push_back(function_[root].element_type);
    const TypeId type = module_.types.structure(fields);
    const ValueId first = function_.blocks[entry_block].instructions.front();
    place_ = function_[first].position;
    const ValueId one = module_.number(types::i32, 1);
    entry_ = create({.opcode = Opcode::Alloca,
                     .log2_alignment =
                         static_cast<std::uint8_t>(std::countr_zero(module_.types[type].alignment)),
                     .name = module_.names.add("gc_frame"),
                     .type = types::pointer,
                     .element_type = type},
                    std::array{one});
    const auto path_to = [&](std::size_t field) {
      return std::array{entry_, module_.number(types::i32, 0), module_.number(types::i32, field)};
    };

    std::vector<ValueId> code = {entry_};
    remove_instructions(function_, roots_);
    for (std::size_t i = 0; i < roots_.size(); ++i) {
      Value& root = function_[roots_[i]];
      const ValueId count = function_.operands(roots_[i])[0];
      const bool is_one = is_number(module_, count) && signed_value(module_, count) == 1;
      if (!is_one || module_.types.member_offset(type, i + 2) % root.alignment() != 0) {
        fail_at(root.position, "unsupported: a root whose alloca has {}",
                is_one ? "more alignment than its type" : "a count");
      }
      function_[entry_].log2_alignment =
          std::max(function_[entry_].log2_alignment, std::exchange(root.log2_alignment, 0));
      root.opcode = Opcode::GetElementPtr;
      root.element_type = type;
      root.operands = function_.operand_pool.add(path_to(i + 2));
      code.push_back(roots_[i]);
      code.push_back(clear(roots_[i], fields[i + 2]));
    }
    const ValueId map = create({.opcode = Opcode::GetElementPtr,
                                .name = module_.names.add("gc_frame.map"),
                                .type = types::pointer,
                                .element_type = type},
                               path_to(1));
    const ValueId head = load(chain_, "gc_currhead");
    code.insert(code.end(), {map, store(add_frame_map(), map), head, store(head, entry_),
                             store(entry_, chain_)});

    for (const ValueId id : code) function_[id].block = entry_block;
    std::vector<ValueId>& instructions = function_.blocks[entry_block].instructions;
    instructions.insert(instructions.begin(), code.begin(), code.end());
  }

  // The collector may look at a root before the program has stored to it.
  ValueId clear(ValueId root, TypeId type) {
    if (module_.types[type].kind == TypeKind::Pointer) return store(module_.zero(type), root);
    const TypeId signature = module_.types.function(
        types::void_type, std::array{types::pointer, types::i8, types::i64, types::i1});
    const GlobalId memset = module_.declare_function("llvm.memset.p0.i64", signature);
    return create(
        {.opcode = Opcode::Call,
         .call = function_.calls.add({.signature = signature, .argument_count = 4})},
        std::array{module_.address_of(memset), root, module_.zero(types::i8),
                   module_.number(types::i64, module_.types[type].size), module_.zero(types::i1)});
  }

  // After these two kinds of call the frame is gone.
  bool leaves_frame(ValueId id) const {
    return function_[id].is_call() &&
           (function_.call(id).tail == TailMarker::MustTail ||
            intrinsic_of(module_, function_, id) == Intrinsic::Deoptimize);
  }

  bool may_throw(ValueId id) const {
    return function_[id].opcode == Opcode::Call && !leaves_frame(id) &&
           intrinsic_of(module_, function_, id) == Intrinsic::None &&
           !call_has(module_, function_, id, Attribute::NoUnwind);
  }

  // Makes each call that may throw an invoke, which unwinds to a block that only resumes.
  void catch_exceptions() {
    const AttributeListId attributes = module_.globals[function_.global].attributes;
    if (module_.attribute_lists[attributes].function.has(Attribute::NoUnwind)) return;

    const std::vector<BlockId> old_layout = std::exchange(function_.layout, {});
    Table<BlockId, BlockId> last_part(function_.blocks.size());
    BlockId cleanup;
    for (const BlockId block : old_layout) {
      BlockId part = block;
      function_.layout.push_back(part);
      for (const ValueId id : std::exchange(function_.blocks[block].instructions, {})) {
        append(function_, part, id);
        if (!may_throw(id)) continue;
        if (!cleanup) cleanup = add_cleanup();
        part = function_.blocks.add(
            {.name = module_.names.add("noexc"), .position = function_[id].position});
        function_.layout.push_back(part);
        function_[id].opcode = Opcode::Invoke;
        function_[id].targets = function_.target_pool.add(std::array{part, cleanup});
      }
      last_part[block] = part;
    }
    const auto resumes = [&](BlockId block) {
      return function_[function_.terminator(last_part[block])].opcode == Opcode::Resume;
    };
    const bool passes_on = std::ranges::any_of(old_layout, resumes);
    for (const BlockId block : old_layout) {
      for (const ValueId id : function_.blocks[block].instructions) {
        // An exception that none of a pad's clauses fits must stop there too, to pop the entry.
        if (function_[id].opcode == Opcode::LandingPad && passes_on)
          function_[id].is_cleanup = true;
        if (function_[id].opcode != Opcode::Phi) continue;
        for (BlockId& source : function_.targets(id)) source = last_part[source];
      }
    }
    if (cleanup) function_.layout.push_back(cleanup);
  }

  BlockId add_cleanup() {
    if (!function_.personality) {
      const TypeId signature = module_.types.function(types::i32, {}, /*variadic=*/true);
      function_.personality =
          module_.address_of(module_.declare_function("__gcc_personality_v0", signature));
    }
    const BlockId block =
        function_.blocks.add({.name = module_.names.add("gc_cleanup"), .position = place_});
    const ValueId pad =
        create({.opcode = Opcode::LandingPad,
                .is_cleanup = true,
                .name = module_.names.add("cleanup.lpad"),
                .type = module_.types.structure(std::array{types::pointer, types::i32})},
               {});
    append(function_, block, pad);
    append(function_, block, create({.opcode = Opcode::Resume}, std::array{pad}));
    return block;
  }

  void pop_at_exits() {
    std::vector<Insertion> pops;
    for (const BlockId block : function_.layout) {
      ValueId exit = function_.terminator(block);
      const Opcode opcode = function_[exit].opcode;
      for (const ValueId id : function_.blocks[block].instructions) {
        if (leaves_frame(id)) {
          exit = id;
        } else if (function_[id].is_call()) {
          function_.calls[function_[id].call].tail = TailMarker::None;  // The pop comes after it.
        }
      }
      if (opcode != Opcode::Return && opcode != Opcode::Resume) continue;
      place_ = function_[exit].position;
      const ValueId next = load(entry_, "gc_savedhead");
      pops.insert(pops.end(), {{next, exit}, {store(next, chain_), exit}});
    }
    insert_instructions(function_, pops);
  }

  ValueId create(Value value, std::span<const ValueId> operands) {
    value.position = place_;
    return function_.create(value, operands);
  }
  ValueId load(ValueId address, std::string_view name) {
    return create({.opcode = Opcode::Load,
                   .log2_alignment = log2_word,
                   .name = module_.names.add(name),
                   .type = types::pointer},
                  std::array{address});
  }
  ValueId store(ValueId value, ValueId address) {
    return create({.opcode = Opcode::Store, .log2_alignment = log2_word},
                  std::array{value, address});
  }

  Module& module_;
  Function& function_;
  ValueId chain_;
  std::set<std::string>& names_;
  std::vector<ValueId> roots_;
  std::vector<ValueId> metadata_;  // Of the first roots.
  ValueId entry_;
  Position place_;  // For the instructions that are being made.
};

// Every object defines it, and the linker keeps one.
ValueId define_chain(Module& module) {
  GlobalId id = module.find_global("llvm_gc_root_chain");
  if (!id) id = module.globals.add({.name = "llvm_gc_root_chain", .type = types::pointer});
  Global& chain = module.globals[id];
  if (chain.kind == GlobalKind::Function || chain.is_constant || chain.address_space != 0) {
    fail_at(chain.position, "@llvm_gc_root_chain must be a variable that holds a pointer");
  }
  if (!chain.initializer) {
    chain.type = types::pointer;
    chain.linkage = Linkage::Weak;
    chain.initializer = module.zero(types::pointer);
  }
  return module.address_of(id);
}

}  // namespace

ShadowRoots lower_shadow_stack(Module& module) {
  if (std::ranges::none_of(module.functions, &Function::uses_shadow_stack)) return {};
  const ValueId chain = define_chain(module);
  std::set<std::string> names;
  for (const Global& global : module.globals) names.insert(global.name);
  ShadowRoots roots(module.functions.size());
  for (const FunctionId id : module.functions.ids()) {
    Function& function = module.functions[id];
    if (function.uses_shadow_stack())
      roots[id] = ShadowFrame(module, function, chain, names).lower();
  }
  return roots;
}

}  // namespace rootwalk::passes
