// The machine: memory in its state spaces, names across files, calls and threads.
#include "tests/ptx/evaluator.h"

#include <algorithm>
#include <deque>

#include "ir/bits.h"

namespace rootwalk::test::ptx {
namespace {

using Word = std::uint64_t;

// No two spaces share an address, and none is a generic one. So a missing `cvta` can't go
// unnoticed.
const std::vector<std::string> spaces = {"code", "global", "shared", "const", "local", "param"};
constexpr Word generic_bit = Word{1} << 47;
constexpr Word output_count = 512;
constexpr Word most_steps = 20'000'000;

Word base_of(const std::string& space) {
  return (std::find(spaces.begin(), spaces.end(), space) - spaces.begin() + 1) << 40;
}

Word known(Bits bits) {
  require(bits.unwritten == 0, "this depends on bits that were never written");
  return bits.value;
}

class Memory {
 public:
  // The address has no more alignment than is asked for, and a gap after it.
  Word allocate(const std::string& space, Word size, Word alignment, bool is_zeroed) {
    const Word offset = align_up(next_, 2 * alignment) + alignment;
    next_ = offset + size + 64;
    blocks_[base_of(space) + offset].assign(size, {0, is_zeroed ? 0U : 0xFFU});
    return base_of(space) + offset;
  }
  void release(Word address) { blocks_.erase(address); }
  std::vector<Bits>& block(Word address) { return blocks_.at(address); }

  Bits load(Word address, unsigned size) {
    const Bits* bytes = find(address, size);
    Bits result;
    while (size-- > 0) {
      result = {result.value << 8 | bytes[size].value,
                result.unwritten << 8 | bytes[size].unwritten};
    }
    return result;
  }
  void store(Word address, unsigned size, Bits bits) {
    Bits* bytes = find(address, size);
    for (unsigned at = 0; at < size; ++at) {
      bytes[at] = {bits.value >> 8 * at & 0xFF, bits.unwritten >> 8 * at & 0xFF};
    }
  }

 private:
  Bits* find(Word address, unsigned size) {
    auto found = blocks_.upper_bound(address);
    require(found != blocks_.begin(), "out of range");
    --found;
    require(address - found->first + size <= found->second.size(), "out of range");
    return &found->second[address - found->first];
  }

  std::map<Word, std::vector<Bits>> blocks_;
  Word next_ = 0;
};

void require_same(const std::vector<Variable>& some, const std::vector<Variable>& others) {
  const auto is_same = [](const Variable& a, const Variable& b) {
    return a.unit == b.unit && a.count == b.count && a.alignment == b.alignment;
  };
  require(std::equal(some.begin(), some.end(), others.begin(), others.end(), is_same),
          "the parameters do not match");
}

void require_same(const Signature& a, const Signature& b) {
  require_same(a.results, b.results);
  require_same(a.parameters, b.parameters);
}

struct Callee {
  const Function* function = nullptr;
  std::size_t file = 0;
};

struct Frame : Callee {
  struct Local {
    Variable declared;
    Word address = 0;
  };
  std::size_t next = 0;
  std::map<std::string, Bits> registers;
  std::vector<Local> locals;        // Its parameters, and what it has declared so far.
  std::vector<std::size_t> scopes;  // How many of those there were at each `{`.
  Word result = 0;                  // The caller's parameter for it.
};

struct Thread {
  std::map<std::string, Word> specials;
  std::deque<Frame> frames;
  bool carry = false;
};

class Machine {
 public:
  explicit Machine(const std::vector<std::string>& texts) : names_(texts.size()) {
    for (const std::string& text : texts) files_.push_back(read(text));
    for (std::size_t file = 0; file < files_.size(); ++file) define(file);
    for (std::size_t file = 0; file < files_.size(); ++file) resolve(file);
  }

  std::vector<std::int64_t> run(const Launch& launch) {
    const Word out = memory_.allocate("global", 8 * output_count, 8, true);
    for (unsigned block = 0; block < launch.blocks; ++block) {
      for (const Word address : shared_) std::ranges::fill(memory_.block(address), Bits{0, 0xFF});
      std::deque<Thread> threads;
      for (unsigned at = 0; at < launch.threads; ++at) {
        thread_ = &threads.emplace_back();
        thread_->specials = {{"%tid.x", at},
                             {"%ntid.x", launch.threads},
                             {"%ctaid.x", block},
                             {"%nctaid.x", launch.blocks}};
        start(out + generic_bit, launch.arguments);
      }
      // In each round, each thread runs to its next barrier.
      const auto is_running = [](const Thread& each) { return !each.frames.empty(); };
      while (std::ranges::any_of(threads, is_running)) {
        for (Thread& each : threads) run_to_barrier(each);
      }
    }
    std::vector<std::int64_t> numbers(output_count);
    for (Word at = 0; at < output_count; ++at) {
      numbers[at] = static_cast<std::int64_t>(known(memory_.load(out + 8 * at, 8)));
    }
    return numbers;
  }

 private:
  // ---- Linking ----

  void publish(std::size_t file, const std::string& name, const std::string& linkage,
               Word address) {
    require(names_[file].emplace(name, address).second, name + " is defined twice");
    if (linkage == ".weak") exported_.emplace(name, address);
    if (linkage == ".visible") exported_[name] = address;
  }

  void define(std::size_t file) {
    for (const Function& function : files_[file].functions) {
      if (function.body.empty()) continue;
      const Word address = memory_.allocate("code", 1, 1, false);
      callees_[address] = {&function, file};
      publish(file, function.name, function.linkage, address);
    }
    for (const Variable& each : files_[file].variables) {
      if (each.linkage == ".extern") continue;
      const Word address = memory_.allocate(each.space, each.size(), each.alignment, true);
      if (each.space == "shared") shared_.push_back(address);
      publish(file, each.name, each.linkage, address);
    }
  }

  void resolve(std::size_t file) {
    const auto find = [&](const std::string& name, const std::string& linkage) {
      require(linkage.empty() || exported_.contains(name), name + " is defined nowhere");
      if (!linkage.empty()) names_[file][name] = exported_[name];
      return names_[file].at(name);
    };
    for (const Function& function : files_[file].functions) {
      require_same(function, *callees_.at(find(function.name, function.linkage)).function);
    }
    for (const Variable& each : files_[file].variables) {
      Word address = names_[file].contains(each.name) ? names_[file][each.name] : 0;
      find(each.name, each.linkage);
      for (const Operand& value : each.values) {
        Word word = value.number + (value.is_generic ? generic_bit : 0);
        if (!value.name.empty()) word += names_[file].at(value.name);
        memory_.store(address, each.unit, {value.byte < 0 ? word : word >> 8 * value.byte});
        address += each.unit;
      }
    }
  }

  // ---- Operands ----

  Frame& frame() { return thread_->frames.back(); }

  const Frame::Local* find_local(const std::string& name) {
    const auto& locals = frame().locals;
    const auto found = std::find_if(locals.rbegin(), locals.rend(),
                                    [&](const auto& local) { return local.declared.name == name; });
    return found == locals.rend() ? nullptr : &*found;
  }

  unsigned width(const Operand& operand) {
    const auto found = frame().function->registers.find(operand.name);
    return found == frame().function->registers.end() ? 0 : found->second;
  }

  Bits get(const Operand& operand) {
    const std::string& name = operand.name;
    if (name.empty()) return {operand.number};
    if (const unsigned bits = width(operand)) {
      const Bits held = frame().registers.try_emplace(name, Bits{0, low_mask(bits)}).first->second;
      return {held.value + operand.number, held.unwritten};
    }
    if (const Frame::Local* local = find_local(name)) return {local->address + operand.number};
    if (thread_->specials.contains(name)) return {thread_->specials[name]};
    require(names_[frame().file].contains(name), name + " is not declared");
    return {names_[frame().file][name] + operand.number};
  }

  void set(const Operand& target, Bits bits) {
    if (target.name == "_") return;
    require(width(target) != 0, target.name + " is not declared");
    const Word mask = low_mask(width(target));
    frame().registers[target.name] = {bits.value & mask, bits.unwritten & mask};
  }

  // ---- Memory ----

  Word address_for(const Statement& statement, const Operand& operand, Word size) {
    Word address = known(get(operand));
    require(address % size == 0, "misaligned");
    if (const Frame::Local* local = find_local(operand.name)) {
      require(statement.has(local->declared.space), "the wrong state space");
      require(operand.number + size <= local->declared.size(), "out of range");
      return address;
    }
    const auto space =
        std::ranges::find_if(spaces, [&](auto& each) { return statement.has(each); });
    if (space == spaces.end()) address ^= generic_bit;
    require(space == spaces.end() ? address < generic_bit : address >> 40 == base_of(*space) >> 40,
            "the wrong state space");
    return address;
  }

  static void require_not_atomic_on_local(const Statement& statement, Word address) {
    const bool is_atomic = statement.words[0] == "atom" || statement.has("relaxed") ||
                           statement.has("acquire") || statement.has("release");
    require(!is_atomic || address >> 40 != base_of("local") >> 40, "an atomic on local memory");
  }

  void load_or_store(const Statement& statement) {
    const bool is_load = statement.words[0] == "ld";
    const Type type(statement.words.back());
    const unsigned size = type.bits / 8;
    const Operand& data = statement.operands.at(is_load ? 0 : 1);
    const std::vector<Operand> lanes = data.list.empty() ? std::vector{data} : data.list;
    Word address =
        address_for(statement, statement.operands.at(is_load ? 1 : 0), size * lanes.size());
    require_not_atomic_on_local(statement, address);
    for (const Operand& lane : lanes) {
      require(width(lane) == 0 || width(lane) >= type.bits, "the register is too narrow");
      if (is_load) {
        set(lane, extend(memory_.load(address, size), type));
      } else {
        memory_.store(address, size, get(lane));
      }
      address += size;
    }
  }

  void update(const Statement& statement) {
    const std::vector<Operand>& operands = statement.operands;
    const Type type(statement.words.back());
    const Word address = address_for(statement, operands.at(1), type.bits / 8);
    require_not_atomic_on_local(statement, address);
    const Bits old = memory_.load(address, type.bits / 8);
    Bits fresh = extend(get(operands.at(2)), type);
    if (statement.has("cas")) {
      fresh = known(old) == known(fresh) ? get(operands.at(3)) : old;
    } else if (!statement.has("exch")) {
      const Statement operation{.words = {statement.words.end() - 2, statement.words.end()}};
      fresh = compute(operation, {old, fresh}, thread_->carry);
    }
    memory_.store(address, type.bits / 8, fresh);
    set(operands[0], old);
  }

  void convert_address(const Statement& statement) {
    const Word address = known(get(statement.operands.at(1)));
    const Word within = statement.has("to") ? address ^ generic_bit : address;
    require(within >> 40 == base_of(statement.words.end()[-2]) >> 40, "the wrong state space");
    set(statement.operands[0], {address ^ generic_bit});
  }

  // ---- Calls ----

  // The address of a function's own parameter is a local one, unless the function is a kernel.
  Word declare(const Variable& variable) {
    const bool is_kernels = frame().function->is_kernel && frame().scopes.empty();
    const std::string space = variable.space == "param" && !is_kernels ? "local" : variable.space;
    const Word address = memory_.allocate(space, variable.size(), variable.alignment, false);
    frame().locals.push_back({variable, address});
    return address;
  }

  void forget_locals(std::size_t kept) {
    for (; frame().locals.size() > kept; frame().locals.pop_back()) {
      memory_.release(frame().locals.back().address);
    }
  }

  void start(Word out, const std::vector<std::string>& arguments) {
    const Callee kernel = callees_.at(exported_.at("kernel"));
    const std::vector<Variable>& parameters = kernel.function->parameters;
    require(kernel.function->is_kernel && parameters.size() == arguments.size() + 1,
            "no such kernel");
    thread_->frames.push_back({kernel});
    memory_.store(declare(parameters[0]), 8, {out});
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      require(parameters[index + 1].size() == arguments[index].size(),
              "the parameters do not match");
      Word address = declare(parameters[index + 1]);
      for (const unsigned char byte : arguments[index]) memory_.store(address++, 1, {byte});
    }
  }

  void call(const Statement& statement) {
    std::vector<Operand> operands = statement.operands;
    if (operands.at(0).name != "(") operands.insert(operands.begin(), Operand{});
    Signature given;
    std::vector<Word> addresses;
    for (const bool is_result : {false, true}) {
      for (const Operand& each : operands.at(is_result ? 0 : 2).list) {
        const Frame::Local* local = find_local(each.name);
        require(local != nullptr, each.name + " is not declared");
        (is_result ? given.results : given.parameters).push_back(local->declared);
        addresses.push_back(local->address);
      }
    }
    const auto callee = callees_.find(known(get(operands[1])));
    require(callee != callees_.end() && !callee->second.function->is_kernel, "no such function");
    const Function& function = *callee->second.function;
    require_same(given, function);
    if (width(operands[1]) != 0) {
      require(operands.size() == 4, "an indirect call needs a prototype");
      require_same(given, frame().function->prototypes.at(operands[3].name));
    }

    thread_->frames.push_back({callee->second});
    for (const Variable& result : function.results) {
      declare(result);
      frame().result = addresses.back();
    }
    for (std::size_t index = 0; index < function.parameters.size(); ++index) {
      memory_.block(declare(function.parameters[index])) = memory_.block(addresses[index]);
    }
  }

  void leave() {
    if (frame().result != 0)
      memory_.block(frame().result) = memory_.block(frame().locals[0].address);
    forget_locals(0);
    thread_->frames.pop_back();
  }

  // ---- Statements ----

  // `mov.b64 {low, high}, whole`, or the reverse.
  void split_or_join(const Statement& statement) {
    const Operand &target = statement.operands[0], &source = statement.operands[1];
    const std::vector<Operand>& lanes = target.list.empty() ? source.list : target.list;
    const unsigned each = Type(statement.words.back()).bits / lanes.size();
    Bits whole = target.list.empty() ? Bits{} : get(source);
    for (unsigned lane = 0; lane < lanes.size(); ++lane) {
      const unsigned shift = lane * each;
      if (target.list.empty()) {
        const Bits part = get(lanes[lane]);
        whole.value |= (part.value & low_mask(each)) << shift;
        whole.unwritten |= part.unwritten << shift;
      } else {
        set(lanes[lane], {whole.value >> shift, whole.unwritten >> shift});
      }
    }
    if (target.list.empty()) set(target, whole);
  }

  void execute(const Statement& statement) {
    const std::string& name = statement.words[0];
    const std::vector<Operand>& operands = statement.operands;
    const Function& function = *frame().function;
    if (name == "ld" || name == "st") return load_or_store(statement);
    if (name == "atom") return update(statement);
    if (name == "cvta") return convert_address(statement);
    if (name == "call") return call(statement);
    if (name == "ret") return leave();
    if (name == "fence" || name == "bar") return;
    if (name == "{") return frame().scopes.push_back(frame().locals.size());
    require(name != "trap" && name != "exit", "the program has stopped");
    if (name == "}") {
      forget_locals(frame().scopes.back());
      frame().scopes.pop_back();
    } else if (name == "declare") {
      declare(statement.declared);
    } else if (name == "alloca") {
      const auto alignment = static_cast<unsigned>(operands.at(2).number);
      set(operands[0], {memory_.allocate("local", known(get(operands[1])), alignment, false)});
    } else if (name == "bra") {
      frame().next = function.labels.at(operands.at(0).name);
    } else if (name == "brx") {
      const std::vector<Operand>& targets = function.branch_targets.at(operands.at(1).name);
      frame().next = function.labels.at(targets.at(known(get(operands[0]))).name);
    } else if (!operands.at(0).list.empty() || !operands.at(1).list.empty()) {
      split_or_join(statement);
    } else {
      std::vector<Bits> inputs;
      for (std::size_t at = 1; at < operands.size(); ++at) inputs.push_back(get(operands[at]));
      set(operands[0], compute(statement, inputs, thread_->carry));
    }
  }

  void run_to_barrier(Thread& thread) {
    thread_ = &thread;
    while (!thread.frames.empty()) {
      const Function& function = *frame().function;
      const Statement& statement = function.body.at(frame().next++);
      try {
        require(++steps_ < most_steps, "the program does not end");
        const bool is_guarded = !statement.guard.empty();
        if (is_guarded && (known(get({statement.guard})) != 0) == statement.is_negated) continue;
        execute(statement);
      } catch (const std::exception& error) {
        require(false, "in " + function.name + ": " + statement.text + ": " + error.what());
      }
      if (statement.words[0] == "bar") return;
    }
  }

  std::vector<File> files_;
  std::vector<std::map<std::string, Word>> names_;  // What each file may name.
  std::map<std::string, Word> exported_;
  std::map<Word, Callee> callees_;
  std::vector<Word> shared_;
  Memory memory_;
  Thread* thread_ = nullptr;
  Word steps_ = 0;
};

}  // namespace

std::vector<std::int64_t> evaluate(const std::vector<std::string>& files, const Launch& launch) {
  return Machine(files).run(launch);
}

}  // namespace rootwalk::test::ptx
