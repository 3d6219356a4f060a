// Whole programs in C. Each half of one is compiled by us and by llc, and all four pairings must
// give the answers that the same C gives natively. NVIDIA's tools, if they are there, must take
// them too.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <random>
#include <sstream>

#include "ir/prose.h"
#include "tests/ptx/evaluator.h"
#include "tests/support/support.h"

namespace rootwalk::test {
namespace {

using Numbers = std::vector<std::int64_t>;

Words clang(const Words& more) {
  return Words{"clang-22",        "-w", "-ffp-contract=off",
               "-fno-math-errno", "-I", project_path("tests/ptx/programs")} +
         more;
}

Numbers run_natively(const std::string& source, const ptx::Launch& launch) {
  const TemporaryFolder folder;
  succeed({clang({"-c", "-DCALLEES", source, "-o", folder / "callees.o"})});
  succeed({clang({source, folder / "callees.o", project_path("tests/ptx/native.c"), "-pthread",
                  "-lm", "-o", folder / "program"})});
  std::istringstream text(succeed(
      {{folder / "program", std::to_string(launch.blocks), std::to_string(launch.threads)}}));
  return {std::istream_iterator<std::int64_t>(text), {}};
}

// The PTX of one half of a program.
struct Half {
  std::string ours, llcs;
};

Half compile(const std::string& source, const std::string& level, const std::string& half) {
  const std::string module = succeed({clang({"--target=nvptx64-nvidia-cuda", "-march=sm_90", level,
                                             half, "-S", "-emit-llvm", source, "-o", "-"})});
  return {succeed(tool({"build", "-c", "--target=nvptx64", "-", "-o", "-"}, module)),
          succeed({{"llc-22", "-mcpu=sm_90"}, module})};
}

// scripts/dependencies puts them in build/cuda/. Empty if there is none.
std::string find_nvidia_tool(const std::string& name) {
  const Path installed = project_path("build/cuda/bin") / name;
  return exists(installed) ? installed.string() : system::is_in_path(name) ? name : "";
}

void assemble_and_link(const Half& kernel, const Half& callees) {
  const std::string ptxas = find_nvidia_tool("ptxas"), nvlink = find_nvidia_tool("nvlink");
  if (ptxas.empty() || nvlink.empty()) {
    GTEST_SKIP() << "evaluated, but not assembled: there is no ptxas or nvlink (see docs/ptx.md)";
  }
  const TemporaryFolder folder;
  const auto assemble = [&](const std::string& name, const std::string& text) {
    write_file(folder / (name + ".ptx"), text);
    succeed({{ptxas, "-arch=sm_90", "-O0", "-c", folder / (name + ".ptx"), "-o",
              folder / (name + ".cubin")}});
    return folder / (name + ".cubin");
  };
  for (const bool is_our_kernel : {true, false}) {
    succeed({{nvlink, "-arch=sm_90", assemble("kernel", is_our_kernel ? kernel.ours : kernel.llcs),
              assemble("callees", is_our_kernel ? callees.llcs : callees.ours), "-o",
              folder / "all.cubin"}});
  }
}

Numbers check_program(const std::string& source, const ptx::Launch& launch = {}) {
  Numbers native = run_natively(source, launch);
  for (const char* level : {"-O0", "-O1"}) {
    SCOPED_TRACE(level);
    const Half kernel = compile(source, level, "-UCALLEES");
    const Half callees = compile(source, level, "-DCALLEES");
    EXPECT_EQ(evaluate({kernel.llcs, callees.llcs}, launch), native) << "the evaluator is wrong";
    EXPECT_EQ(evaluate({kernel.ours, callees.ours}, launch), native);
    EXPECT_EQ(evaluate({kernel.ours, callees.llcs}, launch), native);
    EXPECT_EQ(evaluate({kernel.llcs, callees.ours}, launch), native);
    assemble_and_link(kernel, callees);
  }
  return native;
}

TEST(PtxPrograms, OneCallOfEachKind) {
  Numbers numbers = check_program(project_path("tests/ptx/programs/five.c"));
  numbers.resize(6);
  EXPECT_THAT(numbers, testing::ElementsAre(-11, 13, 120, 20, 24, 0));
}

TEST(PtxPrograms, Calls) { check_program(project_path("tests/ptx/programs/calls.c")); }
TEST(PtxPrograms, Arithmetic) { check_program(project_path("tests/ptx/programs/arithmetic.c")); }
TEST(PtxPrograms, Memory) { check_program(project_path("tests/ptx/programs/memory.c")); }
TEST(PtxPrograms, Threads) {
  check_program(project_path("tests/ptx/programs/threads.c"), {.blocks = 3, .threads = 5});
}

// Writes a program of functions with random signatures. Each callee makes a hash of every scalar
// that it is given, and fills its result from that. The kernel makes a hash of each result.
class SignatureGenerator {
 public:
  explicit SignatureGenerator(unsigned seed) : random_(seed) {}

  std::string program() {
    for (int count = 0; count < 12; ++count) add_type();
    std::string callees, kernel;
    for (int number = 0; number < 12; ++number) {
      const Type result = pick(types_);
      std::string parameters, arguments, reads;
      // Through a pointer, llc may not align a packed struct as its own callee does (docs/ptx.md).
      bool has_packed = false;
      kernel += "{\n";
      for (unsigned count = 1 + random_() % 5; count-- > 0;) {
        const Type type = pick(types_);
        const std::string name = fmt::format("a{}", count);
        append(parameters, type.name + " " + name);
        append(arguments, name);
        has_packed |= type.has_packed;
        reads += read(type, name);
        kernel += write(type, name);
      }
      const std::string header = fmt::format("{} f{}({})", result.name, number, parameters);
      text_ += header + ";\n";
      callees += fmt::format("{} {{ unsigned long h = 0;\n{}{}return r; }}\n", header, reads,
                             write(result, "r"));
      const std::string callee = random_() % 3 == 0 && !has_packed
                                     ? fmt::format("(__typeof__(&f{0}) volatile){{f{0}}}", number)
                                     : fmt::format("f{}", number);
      kernel += fmt::format("{} r = {}({});\n{}*out++ = h; }}\n", result.name, callee, arguments,
                            read(result, "r"));
    }
    return fmt::format(
        "#include \"gpu.h\"\n{}#ifdef CALLEES\n{}#else\n"
        "KERNEL void kernel(long* out, int n) {{ unsigned long h = n;\n{}}}\n#endif\n",
        text_, callees, kernel);
  }

 private:
  struct Type {
    std::string name;
    Words scalars = {""};  // How each is reached: `.m1[2]`.
    bool has_packed = false;
  };

  Type pick(const std::vector<Type>& types) { return types[random_() % types.size()]; }

  void add_type() {
    Type type{fmt::format("T{}", types_.size()), {}};
    if (random_() % 3 == 0) {
      const unsigned count = std::array{2, 3, 4, 8}[random_() % 4];
      text_ += fmt::format("typedef {} {} VECTOR({});\n", types_[1 + random_() % 8].name, type.name,
                           count);
      for (unsigned lane = 0; lane < count; ++lane)
        type.scalars.push_back(fmt::format("[{}]", lane));
    } else {
      type.has_packed = random_() % 4 == 0;
      text_ += type.has_packed ? "typedef struct __attribute__((packed)) {" : "typedef struct {";
      for (unsigned member = 1 + random_() % 4; member-- > 0;) {
        Type inner = pick(types_);
        if (inner.scalars.size() > 8) inner = types_[0];
        type.has_packed |= inner.has_packed;
        const unsigned count = random_() % 4 == 0 ? 3 : 0;
        text_ += fmt::format(" {} m{}{};", inner.name, member, count != 0 ? "[3]" : "");
        for (unsigned index = 0; index < std::max(count, 1U); ++index) {
          const std::string element = count != 0 ? fmt::format("[{}]", index) : "";
          for (const std::string& rest : inner.scalars)
            type.scalars.push_back(fmt::format(".m{}{}{}", member, element, rest));
        }
      }
      text_ += fmt::format(" }} {};\n", type.name);
    }
    types_.push_back(type);
  }

  static std::string read(const Type& type, const std::string& name) {
    std::string text;
    for (const std::string& scalar : type.scalars)
      text += fmt::format("h = h * 31 + (long){}{};\n", name, scalar);
    return text;
  }

  static std::string write(const Type& type, const std::string& name) {
    std::string text = fmt::format("{} {};\n", type.name, name);
    for (const std::string& scalar : type.scalars) {
      text += fmt::format("{}{} = (long)(h = h * 6364136223846793005 + 1) >> 20;\n", name, scalar);
    }
    return text;
  }

  std::mt19937 random_;
  std::string text_;
  std::vector<Type> types_ = {{"_Bool"}, {"signed char"},    {"unsigned char"},
                              {"short"}, {"unsigned short"}, {"int"},
                              {"long"},  {"float"},          {"double"}};
};

// ROOTWALK_SEED chooses another program.
TEST(PtxPrograms, RandomSignatures) {
  const char* seed = std::getenv("ROOTWALK_SEED");
  const TemporaryFolder folder;
  const std::string program = SignatureGenerator(seed ? std::stoul(seed) : 1).program();
  write_file(folder / "random.c", program);
  EXPECT_NO_THROW(check_program(folder / "random.c"));
  if (HasFailure()) std::fputs(program.c_str(), stderr);
}

}  // namespace
}  // namespace rootwalk::test
