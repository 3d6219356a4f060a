// docs/json.md is the reference for every JSON document that the tool prints, and is held to it.
//
// Each heading there names a shape, and each row of its table gives members and their type. A
// member within another is written `outer.inner`, and a type that links to a heading is that shape.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>
#include <utility>

#include "tests/viz/compile.h"

namespace rootwalk::viz {
namespace {

using Json = nlohmann::json;

class Reference {
 public:
  Reference() {
    const std::regex heading(R"(#+ `?([^`]+)`?)");
    const std::regex row(R"(\| (`[^|]+`) \| ([^|]+) \|.*)");
    const std::regex name("`([^`]+)`");
    std::istringstream page(read("docs/json.md"));
    std::string shape;
    for (std::string line; std::getline(page, line);) {
      std::smatch match;
      if (std::regex_match(line, match, heading)) shape = match[1];
      if (!std::regex_match(line, match, row)) continue;
      for (std::sregex_iterator next(match[1].first, match[1].second, name), end; next != end;
           ++next) {
        members_[shape + "." + next->str(1)].type = match[2];
      }
    }
  }

  // The path is a shape's name, or that of a member within one.
  void check_object(const Json& object, const std::string& path) {
    for (const auto& [key, value] : object.items()) {
      const auto member = members_.find(fmt::format("{}.{}", path, key));
      if (member == members_.end()) {
        ADD_FAILURE() << path << "." << key << " is printed, but not documented";
        continue;
      }
      member->second.is_printed = true;
      check_value(value, member->first, member->second.type);
    }
  }

  void expect_all_printed() const {
    for (const auto& [path, member] : members_) {
      EXPECT_TRUE(member.is_printed) << path << " is documented, but not printed";
    }
  }

 private:
  struct Member {
    std::string type;  // `number or null`, `list of [Value](#value)`
    bool is_printed = false;
  };

  void check_value(const Json& value, const std::string& path, std::string_view type) {
    constexpr std::string_view list = "list of ";
    if (value.is_null() && type.ends_with(" or null")) return;
    if (value.is_array() && type.starts_with(list)) {
      for (const Json& item : value) check_value(item, path, type.substr(list.size()));
    } else if (value.is_object() && type.starts_with('[')) {
      check_object(value, std::string(type.substr(1, type.find(']') - 1)));
    } else if (!type.starts_with(value.type_name())) {
      ADD_FAILURE() << path << " is documented as " << type << ", but is " << value.type_name();
    } else if (value.is_object()) {
      check_object(value, path);
    }
  }

  std::map<std::string, Member> members_;
};

Json output_of(const test::Words& arguments) {
  const test::Outcome outcome = test::attempt(test::tool(arguments));
  EXPECT_NE(outcome.out, "") << outcome.err;
  return Json::parse(outcome.out);
}

Json json_of(const pipeline::Compilation& compilation, const Stage& stage) {
  return Json::parse(json(compilation, stage, everything(compilation)));
}

// The members of each function but its name are under the stage's heading.
void check_stages(const pipeline::Compilation& compilation, Reference& reference) {
  for (const Stage& stage : stages()) {
    Json document = json_of(compilation, stage);
    for (Json& function : document["functions"]) {
      if (!applies(stage, compilation)) continue;
      Json account = std::exchange(function, {{"name", function["name"]}});
      account.erase("name");
      reference.check_object(account, std::string(stage.name));
    }
    reference.check_object(document, "show");
  }
}

void check_show(Reference& reference) {
  check_stages(compile(read("tutorials/examples/one_call.ll"), {.target = ir::Target::Nvptx64}),
               reference);
  check_stages(compile(cycle_of_calls(60)), reference);
  for (const test::Path& path : test::files_in("tests/viz/cases", ".ll")) {
    SCOPED_TRACE(path);
    const std::string text = test::read_file(path);
    check_stages(compile(text), reference);
    check_stages(compile(text, {.passes = {}}), reference);
    check_stages(compile(text, {.selection = {.gc_registers = 4}}), reference);
    check_stages(compile(text, {.collector = pipeline::Collector::Generational}), reference);
    if (text.find("@gc.safepoint_poll") == std::string::npos) continue;
    check_stages(compile(text, {.passes = {"place-safepoints", "rewrite-statepoints"}}), reference);
  }
}

void check_stackmap(Reference& reference) {
  const test::TemporaryFolder folder;
  const std::string object = folder / "a.o";
  for (const char* name : {"cursor", "records"}) {
    const test::Path path = test::project_path(fmt::format("tests/viz/cases/{}.ll", name));
    test::succeed(test::tool({"build", "-c", path, "-o", object}));
    reference.check_object(output_of({"stackmap", object, "--json"}), "stackmap --json");
  }
  // Records that are no statepoint's.
  const test::Outcome outcome = test::attempt({{"llc-22", "-filetype=obj", "-o", object}, R"(
    define void @f(i64 %x) {
      call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i64 %x)
      call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 2, i32 8, ptr null, i32 0)
      ret void
    })"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  reference.check_object(output_of({"stackmap", object, "--json"}), "stackmap --json");
}

void check_learn(Reference& reference) {
  const test::TemporaryFolder folder;
  test::succeed(test::tool({"learn", "init", folder.path()}));
  test::write_file(folder / "write-ir.ll", "no IR");
  const std::string workspace = "--workspace=" + folder.path();
  for (const Json& document : {output_of({"learn", "check", "write-ir", "--json", workspace}),
                               output_of({"learn", "list", "--json", workspace})}) {
    ASSERT_TRUE(document.is_array());
    for (const Json& exercise : document) reference.check_object(exercise, "learn");
  }
}

TEST(Json, HasJustTheMembersThatAreDocumented) {
  Reference reference;
  check_show(reference);
  check_stackmap(reference);
  check_learn(reference);
  reference.expect_all_printed();
}

TEST(Json, IsValidWhateverTheNames) {
  const pipeline::Compilation compilation =
      compile(R"(define ptr @"\FF\22\1B"(ptr %"\FF\5C") { ret ptr %"\FF\5C" })");
  for (const Stage& stage : stages()) {
    EXPECT_EQ(json_of(compilation, stage)["functions"][0]["name"], R"(@"\FF\22\1B")");
  }
}

TEST(Json, GivesTheAccounts) {
  const pipeline::Compilation compilation = compile(cursor());
  const Json bases = json_of(compilation, *find_stage("bases"));
  EXPECT_EQ(bases["version"], 1);
  const Json& phi = bases["functions"][0]["bases"].back();
  EXPECT_EQ(phi["reference"]["name"], "%cursor");
  EXPECT_EQ(phi["base"]["name"], "%cursor.base");
  EXPECT_EQ(phi["reason"], "added");

  const Json map = json_of(compilation, *find_stage("stackmap"));
  const Json& deopt = map["functions"][0]["records"][1]["locations"][3];
  EXPECT_EQ(deopt["role"], "deopt");
  EXPECT_EQ(deopt["text"], "7");
}

}  // namespace
}  // namespace rootwalk::viz
