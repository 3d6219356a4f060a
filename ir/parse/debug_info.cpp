// Reading debug information, in two passes over the tokens. The first finds where each statement,
// debug record and metadata node begins. The second reads the nodes that those lead to.
//
// A node is known by the position of its text, whether that follows `!7 =` or is written in place.
#include "ir/debug_info.h"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

#include "ir/input.h"
#include "ir/parse/lexer.h"
#include "ir/spelling.h"

namespace rootwalk {

using ir::Token, ir::TokenKind;

class DebugInfoReader {
 public:
  DebugInfoReader(const std::string& text, DebugInfo& info) : in_(text), info_(info) {}

  void read() {
    find_beginnings();
    for (const auto& [statement, node] : attachments_) {
      info_.statements_[statement].line = line_of(find(node));
    }
    for (const WrittenRecord& record : records_) read_record(record);
    while (!postponed_.empty()) {
      for (const auto& task : std::exchange(postponed_, {})) task();
    }
  }

 private:
  // ---- The first pass ----

  struct WrittenRecord {
    std::uint32_t statement = 0;
    bool is_address = false;
    Token operand;
    std::uint32_t definition = no_index;  // The statement that defines the operand.
    std::vector<Token> nodes;             // The variable, the expression, and perhaps more.
  };

  // Any other instruction has a result, and so begins with `%name =`.
  bool at_statement_word(std::string_view last_word) const {
    constexpr std::string_view words[] = {
        "define", "declare", "store",      "br",     "switch", "ret",  "unreachable", "fence",
        "resume", "invoke",  "indirectbr", "callbr", "call",   "tail", "musttail",    "notail"};
    return in_.at(TokenKind::Word) && std::ranges::count(words, in_.token().text) != 0 &&
           last_word != "=" && !last_word.ends_with("tail");
  }

  std::uint32_t statement() const { return info_.statements_.size() - 1; }

  void find_beginnings() {
    info_.statements_.push_back({Position{0}});
    std::uint32_t depth = 0;
    for (Token last; !in_.at(TokenKind::End);) {
      const Token token = in_.token();
      depth += in_.at('(');
      depth -= in_.at(')') && depth > 0;
      if (depth > limits::nesting) throw Error("too deep");
      const bool is_record = in_.at(TokenKind::Hash) && token.text.starts_with("dbg_");
      if (is_record || in_.at(TokenKind::Label) ||
          at_statement_word(last.kind == TokenKind::Word || last.symbol ? last.text : "")) {
        if (depth == 0) info_.statements_.push_back({token.position});
        if (in_.at("define")) locals_.clear();
      }
      const bool is_old_record = in_.at(TokenKind::Global) && token.text.starts_with("llvm.dbg.");
      in_.advance();
      if (is_record || is_old_record) {
        find_record(token.text);
      } else if (token.symbol == '=' && last.kind != TokenKind::String) {
        info_.statements_.push_back({last.position});
        if (last.kind == TokenKind::Local) locals_[last.text] = statement();
        if (last.kind == TokenKind::Metadata) definitions_[last.text] = in_.position();
      } else if (token.kind == TokenKind::Metadata && token.text == "dbg") {
        attachments_.emplace_back(statement(), in_.token());
      } else if (token.kind == TokenKind::Metadata && token.text == "DICompileUnit") {
        unit_ = token.position;
      }
      last = token;
    }
  }

  // `(ptr %p, !5, !DIExpression(), !6)`. The older form has `metadata` before each argument, and
  // its location as an attachment. An `assign` is a store to a variable that stays in memory, and
  // its fifth argument is that address.
  void find_record(std::string_view kind) {
    if (!in_.accept('(')) return;
    WrittenRecord record{statement(), !kind.ends_with("value")};
    const int operand = kind.ends_with("assign") ? 4 : 0;
    for (int argument = 0; !in_.at(')'); in_.skip_group()) {
      argument += in_.at(',');
      if (argument == operand) record.operand = in_.token();
      if (argument > 0 && in_.at(TokenKind::Metadata)) record.nodes.push_back(in_.token());
    }
    if (record.operand.kind != TokenKind::Local) record.operand = {};
    if (locals_.contains(record.operand.text)) record.definition = locals_[record.operand.text];
    if (record.nodes.size() < 2) return;
    if (record.nodes.size() > 2) attachments_.emplace_back(statement(), record.nodes.back());
    records_.push_back(std::move(record));
  }

  // ---- Nodes ----

  // `!DIFile(filename: "a.c")` has a kind and labelled fields. The fields of `!{!1, !2}` and of an
  // expression have no labels. Of each field, only the first token is kept.
  struct Node {
    std::string_view kind;
    std::vector<Token> fields;
    std::map<std::string_view, Token> labelled;

    Token operator[](std::string_view label) const {
      return labelled.contains(label) ? labelled.at(label) : Token{};
    }
    std::uint64_t number(std::string_view label) const { return number_in((*this)[label]); }
  };

  static std::uint64_t number_in(const Token& token) {
    const bool is_number = token.kind == TokenKind::Number && ir::is_numeral(token.text);
    return is_number ? ir::numeral_value(token.text).value_or(0) : 0;
  }

  Position find(const Token& mention) const {
    if (mention.symbol == '!') return mention.position;
    if (mention.kind != TokenKind::Metadata) return {};
    if (!ir::is_numeral(mention.text)) return mention.position;
    const auto found = definitions_.find(mention.text);
    return found == definitions_.end() ? Position{} : found->second;
  }

  const Node& node_at(Position position) {
    const auto [entry, is_new] = nodes_.try_emplace(position.index);
    Node& node = entry->second;
    if (!is_new || !position) return node;
    in_.seek(position);
    in_.accept("distinct");
    node.kind = in_.token().text;
    in_.advance();
    if (!in_.accept('(') && !in_.accept('{')) return node;
    while (!in_.at(')') && !in_.at('}')) {
      const Token label = in_.take(TokenKind::Label);
      (label ? node.labelled[label.text] : node.fields.emplace_back()) = in_.token();
      while (!in_.at(')') && !in_.at('}') && !in_.accept(',')) in_.skip_group();
    }
    return node;
  }

  const Node& node_of(const Token& mention) { return node_at(find(mention)); }

  // ---- The second pass ----

  // Nodes may form long chains and cycles, so each gets its id at once and its contents later.
  template <class Key, class Id, class Item, class Fill>
  Id intern(std::map<Key, Id>& known, const Key& key, Table<Id, Item>& items, Fill fill) {
    const auto [entry, is_new] = known.try_emplace(key);
    if (is_new) {
      entry->second = items.add({});
      postponed_.emplace_back([&items, id = entry->second, fill] { items[id] = fill(); });
    }
    return entry->second;
  }

  // A front end may describe one file twice. Its checksum tells that they are the same.
  FileId file_of(const Token& mention) {
    const Node& node = node_of(mention);
    const std::string_view name = node["filename"].text;
    if (name.empty()) return {};
    const std::string_view md5 =
        node["checksumkind"].text == "CSK_MD5" ? node["checksum"].text : "";
    const std::string_view directory = node["directory"].text;
    const auto key =
        md5.empty() ? std::pair(directory, name) : std::pair(md5, name.substr(name.rfind('/') + 1));
    // Clang splits an absolute path where it parts from the folder that it ran in.
    const bool is_split = !name.starts_with('/') && !directory.empty() &&
                          directory != node_of(node_at(unit_)["file"])["directory"].text;
    return intern(files_, key, info_.files, [=, text = node["source"]] {
      DebugInfo::File file{std::string(name), std::string(directory), std::string(md5)};
      if (is_split) file.name = file.directory + "/" + file.name;
      if (!text.text.empty()) file.embedded_text = text.text;
      return file;
    });
  }

  // `inlined_at` is the location of the call, if the scope's function was inlined.
  ScopeId scope_of(Position scope, Position inlined_at) {
    if (!scope) return {};
    return intern(scopes_, std::pair(scope, inlined_at), info_.scopes, [this, scope, inlined_at] {
      const Node& node = node_at(scope);
      if (node.kind != "DISubprogram") {
        return DebugInfo::Scope{.parent = scope_of(find(node["scope"]), inlined_at)};
      }
      return DebugInfo::Scope{.caller = line_of(inlined_at).scope,
                              .name = std::string(node["name"].text)};
    });
  }

  // Of a location, or of anything that was declared on a line.
  SourceLine line_of(Position position, Position inlined_at = {}) {
    if (const Position global = find(node_at(position)["var"])) position = global;
    const Node& node = node_at(position);
    const Position scope = node.kind == "DISubprogram" ? position : find(node["scope"]);
    if (node.kind == "DILocation") inlined_at = find(node["inlinedAt"]);
    return {file_of(node["file"] ? node["file"] : node_at(scope)["file"]),
            static_cast<std::uint32_t>(node.number("line")),
            static_cast<std::uint32_t>(node.number("column")), scope_of(scope, inlined_at)};
  }

  SourceTypeId type_of(const Token& mention) {
    const Position position = find(mention);
    if (!position) return {};
    return intern(types_, position, info_.types, [this, position] {
      const Node& node = node_at(position);
      const std::string_view tag = node["tag"].text;
      DebugInfo::Type type;
      if (tag == "DW_TAG_structure_type" || tag == "DW_TAG_class_type") {
        for (const Token& element : node_of(node["elements"]).fields) {
          const Node& member = node_of(element);
          if (member["tag"].text != "DW_TAG_member" || member.number("size") == 0) continue;
          type.members.push_back({std::string(member["name"].text), member.number("offset") / 8,
                                  type_of(member["baseType"])});
        }
        std::ranges::sort(type.members, {}, &DebugInfo::Type::Member::offset);
      } else if (tag == "DW_TAG_array_type") {
        std::uint64_t stride = node.number("size") / 8;
        for (const Token& range : node_of(node["elements"]).fields) {
          const std::uint64_t count = node_of(range).number("count");
          if (count == 0 || stride < count) return DebugInfo::Type{};
          type.strides.push_back(stride /= count);
        }
        type.inner = type_of(node["baseType"]);
      } else if (tag == "DW_TAG_typedef" || tag == "DW_TAG_const_type" ||
                 tag == "DW_TAG_volatile_type") {
        type.inner = type_of(node["baseType"]);
      }
      return type;
    });
  }

  void read_record(const WrittenRecord& written) {
    const Position variable = find(written.nodes[0]);
    if (node_at(variable)["name"].text.empty()) return;
    const auto attachment =
        std::ranges::lower_bound(attachments_, written.statement, {}, &Attachment::first);
    const Position inlined_at =
        attachment != attachments_.end() && attachment->first == written.statement
            ? find(node_of(attachment->second)["inlinedAt"])
            : Position{};
    const auto fill = [this, variable, inlined_at] {
      const Node& node = node_at(variable);
      return DebugInfo::Variable{std::string(node["name"].text), line_of(variable, inlined_at),
                                 type_of(node["type"])};
    };
    const DebugInfo::Statement& statement = info_.statements_[written.statement];
    DebugInfo::Record record{statement.position, written.is_address};
    record.variable.variable =
        intern(variables_, std::pair(variable, inlined_at), info_.variables, fill);

    // An expression may end by saying which bits of the variable are meant. If it says more than
    // that, the variable is computed from the operand, and is not the operand itself.
    std::span<const Token> expression = node_of(written.nodes[1]).fields;
    if (expression.size() >= 3 && expression.last(3)[0].text == "DW_OP_LLVM_fragment") {
      record.variable.offset = static_cast<std::uint32_t>(number_in(expression.last(3)[1]) / 8);
      expression = expression.first(expression.size() - 3);
    }
    if (expression.empty()) record.operand = written.operand.text;
    info_.records.push_back(std::move(record));

    // An alloca has no location, but its variable's declaration serves as one.
    if (written.is_address && written.definition != no_index) {
      SourceLine& line = info_.statements_[written.definition].line;
      if (!line) line = statement.line;
    }
  }

  using Attachment = std::pair<std::uint32_t, Token>;  // A statement, and the node after `!dbg`.

  ir::Lexer in_;
  DebugInfo& info_;

  std::unordered_map<std::string_view, Position> definitions_;  // Of numbered nodes.
  std::map<std::string_view, std::uint32_t> locals_;            // The statement that defines each.
  Position unit_;
  std::vector<Attachment> attachments_;
  std::vector<WrittenRecord> records_;

  std::unordered_map<std::uint32_t, Node> nodes_;
  std::map<std::pair<std::string_view, std::string_view>, FileId> files_;
  std::map<std::pair<Position, Position>, ScopeId> scopes_;
  std::map<Position, SourceTypeId> types_;
  std::map<std::pair<Position, Position>, VariableId> variables_;
  std::vector<std::function<void()>> postponed_;
};

DebugInfo::DebugInfo(const Source& ir) : ir_(ir) {
  if (ir.text().find("!DIFile") == std::string::npos) return;
  try {
    DebugInfoReader(ir.text(), *this).read();
  } catch (const Error&) {
    // The text is damaged, and the parser will say where.
    statements_.clear();
    records.clear();
  }
}

}  // namespace rootwalk
