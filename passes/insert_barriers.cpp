// First this decides which of a function's stores need barriers, with the help of
// steps/barrier_placement.h. Then it writes them.
#include "passes/insert_barriers.h"

#include <array>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>

#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/prose.h"
#include "passes/basics/leaf_calls.h"
#include "passes/basics/queries.h"
#include "passes/calls/summaries.h"
#include "passes/memory_writes.h"
#include "passes/prepare/guards.h"
#include "passes/prepare/prepare.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// ---- Deciding ----

// The step's view of a function. A block keeps its number, and a safepoint's is its instruction's.
struct BarrierView {
  BarrierView(const Module& module, const Function& function, const LeafCalls& leaves,
              const Summaries& summaries, std::span<const MemoryWrite> writes)
      : graph(control_flow_graph(function)) {
    Table<ValueId, std::optional<std::uint32_t>> safepoint_before(function.values.size());
    for (const BlockId block : function.blocks.ids()) {
      std::optional<std::uint32_t> last;
      for (const ValueId id : function.blocks[block].instructions) {
        // A patchpoint may be made to call anything. A call that writes may collect before it does.
        const bool is_patchpoint = intrinsic_of(module, function, id) == Intrinsic::PatchPoint;
        if (is_patchpoint || leaves.is_safepoint(function, id)) last = id.index;
        safepoint_before[id] = last;
      }
      blocks.push_back({graph.successors(block.index), last});
    }

    for (const auto& [id, range, value] : writes) {
      steps::BarrierStore store{function[id].block.index, safepoint_before[id]};
      const Anchor object = locate(module, function, function.operands(id)[range.address]).object;
      store.value = value;
      store.is_outside_heap = static_cast<bool>(object.global);
      if (ValueId maker = object.value; maker.is_local()) {
        if (function[maker].opcode == Opcode::GcResult) maker = function.operands(maker)[0];
        const bool is_call = maker.is_local() && function[maker].is_call();
        const Summary summary = is_call ? summaries.of_call(function, maker) : Summary{};
        if (summary.allocates && summary.collects) store.allocation = maker.index;
        store.is_outside_heap =
            function[object.value].opcode == Opcode::Alloca ||
            intrinsic_of(module, function, object.value) == Intrinsic::ThreadLocalAddress;
      }
      stores.push_back(store);
    }
  }

  Graph graph;
  std::vector<steps::BarrierBlock> blocks;
  std::vector<steps::BarrierStore> stores;
};

// ---- Writing ----

struct BarrierRuntime {
  TypeId space_type;  // `{ i64 begin, i64 size }`
  ValueId old_space;
  ValueId remember;
  ValueId audit;
  Call call;  // Of either.
};

BarrierRuntime declare_barrier_runtime(Module& module) {
  for (const char* name : {"rw_alloc", "rw_old_space", "rw_remember", "rw_audit_store"}) {
    const GlobalId own = module.find_global(name);
    if (!own || !module.globals[own].is_defined()) continue;
    fail_at(module.globals[own].position,
            "unsupported: the generational collector, in a module that defines its own @{}", name);
  }
  const TypeId space_type = module.types.structure(std::array{types::i64, types::i64});
  GlobalId old_space = module.find_global("rw_old_space");
  if (!old_space) old_space = module.globals.add({.name = "rw_old_space", .type = space_type});
  const TypeId type =
      module.types.function(types::void_type, std::array{types::pointer, types::i64});
  const auto declare = [&](std::string_view name, std::initializer_list<Attribute> attributes) {
    AttributeList list;
    for (const Attribute each : attributes) list.function.add(each);
    const GlobalId global = module.declare_function(name, type);
    module.globals[global].attributes = module.attribute_lists.add(std::move(list));
    return module.address_of(global);
  };
  // `cold` has the call laid out of the way, and registers saved only on the path that makes it.
  return {space_type,
          module.address_of(old_space),
          declare("rw_remember", {Attribute::GcLeaf, Attribute::NoUnwind, Attribute::Cold}),
          declare("rw_audit_store", {Attribute::GcLeaf, Attribute::NoUnwind}),
          {.signature = type, .argument_count = 2}};
}

class BarrierWriter {
 public:
  BarrierWriter(Module& module, Function& function, const BarrierRuntime& runtime,
                std::span<const MemoryWrite> writes)
      : module_(module), function_(function), runtime_(runtime) {
    std::vector<ValueId> instructions;
    instructions.reserve(writes.size());
    for (const MemoryWrite& write : writes) instructions.push_back(write.instruction);
    after_ = find_places_after(function, instructions);
  }

  void add_barrier(const MemoryWrite& write) {
    const ValueId address = start(write);
    const ValueId space = add(Opcode::Load, runtime_.space_type, "old", {runtime_.old_space});
    const auto member = [&](std::string_view name, int index) {
      return add(Opcode::ExtractValue, types::i64, name,
                 {space, module_.number(types::i32, index)});
    };
    const ValueId offset = add(Opcode::Sub, types::i64, "offset", {address, member("begin", 0)});
    const ValueId is_old = add(Opcode::ICmp, types::i1, "is.old", {offset, member("size", 1)});
    function_[space].log2_alignment = 3;
    function_[is_old].predicate = Predicate::Ult;

    const std::size_t first = added_.size();
    add_call(runtime_.remember, address, write);
    guards_.push_back({is_old, added_[first].instruction, added_.back().instruction});
  }

  void add_audit(const MemoryWrite& write) { add_call(runtime_.audit, start(write), write); }

  void finish() {
    insert_instructions(function_, added_);
    make_conditional(function_, guards_, module_.names.add("remember"),
                     module_.names.add("stored"));
  }

 private:
  // The address is taken as a number before the write. So the barrier keeps no reference alive, not
  // even across a write that is a safepoint, such as `qsort`.
  ValueId start(const MemoryWrite& write) {
    position_ = function_[write.instruction].position;
    if (function_[write.instruction].is_call() &&
        function_.call(write.instruction).is_always_jump()) {
      fail_at(position_, "unsupported: a guaranteed tail call that needs a write barrier after it");
    }
    before_ = write.instruction;
    const ValueId address =
        add(Opcode::PtrToInt, types::i64, "written", {operand(write, write.range.address)});
    before_ = after_[write.instruction];
    return address;
  }

  void add_call(ValueId callee, ValueId address, const MemoryWrite& write) {
    ValueId bytes = number(write.range.bytes);
    for (const std::uint32_t index : write.range.factors) {
      if (index == 0) continue;
      ValueId factor = operand(write, index);
      const std::uint32_t bits = module_.types[module_.type_of(function_, factor)].bits;
      if (bits != 64) {
        factor = add(bits < 64 ? Opcode::ZExt : Opcode::Trunc, types::i64, "count", {factor});
      }
      bytes = bytes == number(1) ? factor : add(Opcode::Mul, types::i64, "bytes", {bytes, factor});
    }
    const ValueId pointer = add(Opcode::IntToPtr, types::pointer, "written.at", {address});
    const ValueId call = add(Opcode::Call, types::void_type, "", {callee, pointer, bytes});
    function_[call].call = function_.calls.add(runtime_.call);
  }

  ValueId add(Opcode opcode, TypeId type, std::string_view name,
              std::initializer_list<ValueId> operands) {
    Value value{.opcode = opcode, .type = type, .position = position_};
    if (!name.empty()) value.name = module_.names.add(name);
    added_.push_back({function_.create(value, {operands.begin(), operands.size()}), before_});
    return added_.back().instruction;
  }
  ValueId number(std::uint64_t value) { return module_.number(types::i64, value); }
  ValueId operand(const MemoryWrite& write, std::uint32_t index) const {
    return function_.operands(write.instruction)[index];
  }

  Module& module_;
  Function& function_;
  const BarrierRuntime& runtime_;
  Table<ValueId, ValueId> after_;
  std::vector<Insertion> added_;
  std::vector<Guard> guards_;
  ValueId before_;     // Where the next instruction goes,
  Position position_;  // and the store's position, which it takes.
};

}  // namespace

BarrierAccount insert_barriers(Module& module, bool audits, steps::PlaceBarriers place_barriers) {
  const BarrierRuntime runtime = declare_barrier_runtime(module);
  const LeafCalls leaves(module);
  const Summaries summaries(module);
  const MemoryWrites memory_writes(module);
  BarrierAccount account{.has_replaced_step = place_barriers != steps::place_barriers};
  account.decisions.assign(module.functions.size());

  for (const FunctionId id : module.functions.ids()) {
    // A front end that doesn't optimize passes every value through an alloca, which would hide both
    // what is stored and where. The instructions of this copy have the same ids as the function's.
    const Function promoted = with_locals_promoted(module, module.functions[id]);
    const std::vector<MemoryWrite> writes = memory_writes.in(promoted);
    if (writes.empty()) continue;
    const BarrierView view(module, promoted, leaves, summaries, writes);
    const std::vector<steps::BarrierVerdict> verdicts = place_barriers(view.blocks, view.stores);
    check_answer(verdicts.size() == writes.size(), "barrier", "didn't give each store one verdict");

    BarrierWriter writer(module, module.functions[id], runtime, writes);
    for (std::size_t i = 0; i < writes.size(); ++i) {
      const steps::BarrierStore& store = view.stores[i];
      BarrierDecision decision{writes[i].instruction, verdicts[i],
                               ValueId{store.allocation.value_or(no_index)}};
      decision.is_audited =
          (audits || account.has_replaced_step) && !decision.is_placed() && !store.is_outside_heap;
      if (decision.is_placed()) writer.add_barrier(writes[i]);
      if (decision.is_audited) writer.add_audit(writes[i]);
      account.decisions[id].push_back(decision);
    }
    writer.finish();
  }
  return account;
}

}  // namespace rootwalk::passes
