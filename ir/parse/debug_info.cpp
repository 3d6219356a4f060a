// Reading debug information, in two passes over the tokens. The first finds where each statement,
// debug record and metadata node begins. The second reads the nodes that those lead to.
//
// A node is known by the position of its text, whether that follows `!7 =` or is written in place.
#include "ir/debug_info.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "ir/input.h"
#include "ir/parse/lexer.h"
#include "ir/spelling.h"

namespace rootwalk {

using ir::Token, ir::TokenKind;

namespace {

// A search is quickest from a rare letter, and `!` is on most lines.
bool mentions_file(std::string_view text) {
  std::size_t at = 0;
  do at = text.find("DIFile", at + 1);
  while (at != std::string_view::npos && text[at - 1] != '!');
  return at != std::string_view::npos;
}

}  // namespace

class DebugInfoReader {
 public:
  DebugInfoReader(const std::string& text, DebugInfo& info) : in_(text), info_(info) {}

  void read() {
    find_beginnings();
    for (const auto& [statement, node] : attachments_) {
      info_.statements_[statement].line = location_at(find(node)).line;
    }
    for (const WrittenRecord& record : records_) read_record(record);
    while (!postponed_.empty()) {
      for (const auto& task : std::exchange(postponed_, {})) task();
    }
  }

 private:
  // What has been worked out for a position, or for a pair of them. References to it stay valid.
  template <class T>
  class ByPosition {
   public:
    // The entry, and whether it was made just now.
    std::pair<T&, bool> find_or_add(Position first, Position second = {}) {
      const std::uint64_t key = std::uint64_t{first.index} << 32 | second.index;
      const std::uint32_t index = index_.find_or_add(
          mix(0, key), keys_.size(), [&](std::uint32_t at) { return keys_[at] == key; });
      if (index < keys_.size()) return {items_[index], false};
      keys_.push_back(key);
      return {items_.emplace_back(), true};
    }

   private:
    HashIndex index_;
    std::vector<std::uint64_t> keys_;
    std::deque<T> items_;
  };

  // ---- The first pass ----

  // `!7`, whose definition may be still to come, or a node that is written in place.
  struct Mention {
    std::uint32_t definition = no_index;
    Position in_place;
  };

  struct WrittenRecord {
    std::uint32_t statement = 0;
    bool is_address = false;
    std::string_view operand;
    std::uint32_t definition = no_index;  // The statement that defines the operand.
    Mention variable;
    Mention expression;
  };

  // Any other instruction has a result, and so begins with `%name =`.
  bool at_statement_word() const {
    return in_.at("define") || in_.at("declare") || in_.at("store") || in_.at("br") ||
           in_.at("switch") || in_.at("ret") || in_.at("unreachable") || in_.at("fence") ||
           in_.at("resume") || in_.at("invoke") || in_.at("indirectbr") || in_.at("callbr") ||
           in_.at("call") || at_tail_marker();
  }
  bool at_tail_marker() const { return in_.at("tail") || in_.at("musttail") || in_.at("notail"); }

  std::uint32_t statement() const { return info_.statements_.size() - 1; }

  void begin_statement() {
    if (depth_ == 0) info_.statements_.push_back({in_.position()});
  }

  void find_beginnings() {
    info_.statements_.push_back({Position{0}});
    while (!in_.at(TokenKind::End)) {
      const TokenKind kind = in_.token().kind;
      const Position position = in_.position();
      const ir::Name name{in_.token().text, in_.token().key};
      if (kind == TokenKind::Symbol) {
        pass_symbol();
      } else if (kind == TokenKind::Word) {
        pass_word();
      } else {
        pass_other(kind, name, position);
      }
      if (kind == TokenKind::String || !in_.accept('=')) continue;
      inner_ = in_.position();
      info_.statements_.push_back({position});
      if (kind == TokenKind::Local) locals_[name].statement = statement();
      if (kind == TokenKind::Metadata) definitions_[name].body = inner_;
    }
  }

  void pass_symbol() {
    const char symbol = in_.token().symbol;
    depth_ += symbol == '(';
    depth_ -= symbol == ')' && depth_ > 0;
    if (depth_ > limits::nesting) throw Error("too deep");
    in_.advance();
    if (symbol == '=') inner_ = in_.position();
  }

  void pass_word() {
    if (in_.position() != inner_ && at_statement_word()) {
      begin_statement();
      if (in_.at("define")) locals_.clear();
    }
    const bool is_marker = at_tail_marker();
    in_.advance();
    if (is_marker) inner_ = in_.position();
  }

  void pass_other(TokenKind kind, const ir::Name& name, Position position) {
    const bool is_record = kind == TokenKind::Hash && name.text.starts_with("dbg_");
    if (is_record || kind == TokenKind::Label) begin_statement();
    in_.advance();
    if (is_record || (kind == TokenKind::Global && name.text.starts_with("llvm.dbg."))) {
      find_record(name.text);
    } else if (kind == TokenKind::Metadata && !name.is_number()) {
      if (name.text == "dbg") attachments_.emplace_back(statement(), mention_of(in_.token()));
      if (name.text == "DICompileUnit") unit_ = position;
      in_.skip_flat_group();
    }
  }

  // `(ptr %p, !5, !DIExpression(), !6)`. The older form has `metadata` before each argument, and
  // its location as an attachment. An `assign` is a store to a variable that stays in memory, and
  // its fifth argument is that address.
  void find_record(std::string_view kind) {
    if (!in_.accept('(')) return;
    WrittenRecord record{statement(), !kind.ends_with("value")};
    const int operand_at = kind.ends_with("assign") ? 4 : 0;
    Token operand;
    Mention last;
    int nodes = 0;
    for (int argument = 0; !in_.at(')'); in_.skip_group()) {
      argument += in_.at(',');
      if (argument == operand_at) operand = in_.token();
      if (argument == 0 || !in_.at(TokenKind::Metadata)) continue;
      ++nodes;
      last = mention_of(in_.token());
      if (nodes == 1) record.variable = last;
      if (nodes == 2) record.expression = last;
    }
    if (operand.kind == TokenKind::Local) {
      record.operand = operand.text;
      record.definition = locals_[operand].statement;
    }
    if (nodes < 2) return;
    if (nodes > 2) attachments_.emplace_back(statement(), last);
    records_.push_back(record);
  }

  // ---- Nodes ----

  // `!DIFile(filename: "a.c")` has a kind and labelled fields. The fields of `!{!1, !2}` and of an
  // expression have no labels. Of each field, only the first token is kept.
  struct Node {
    static constexpr std::size_t most_labels = 64;  // Bounds a search. No real node comes close.

    std::string_view kind;
    std::vector<Token> fields;
    std::vector<std::pair<std::string_view, Token>> labelled;

    template <std::size_t size>
    const Token& operator[](const char (&label)[size]) const {
      static constexpr Token absent;
      const Token* last = &absent;
      for (const auto& [written, token] : labelled) {
        if (ir::is_spelled(written, label)) last = &token;
      }
      return *last;
    }
    std::uint64_t number(const auto& label) const { return number_in((*this)[label]); }
  };

  static std::uint64_t number_in(const Token& token) {
    if (token.kind != TokenKind::Number) return 0;
    return token.is_number() ? token.key : ir::numeral_value(token.text).value_or(0);
  }

  Mention mention_of(const Token& token) {
    if (token.symbol == '!') return {.in_place = token.position};
    if (token.kind != TokenKind::Metadata) return {};
    if (!token.is_number() && !ir::is_numeral(token.text)) return {.in_place = token.position};
    return {.definition = definitions_.insert(token)};
  }

  Position find(Mention mention) const {
    return mention.definition == no_index ? mention.in_place
                                          : definitions_[mention.definition].body;
  }
  Position find(const Token& token) { return find(mention_of(token)); }

  void read_node(Position position, Node& node) {
    node.kind = {};
    node.fields.clear();
    node.labelled.clear();
    if (!position) return;
    in_.seek(position);
    in_.accept("distinct");
    node.kind = in_.token().text;
    in_.advance();
    if (!in_.accept('(') && !in_.accept('{')) return;
    while (!in_.at(')') && !in_.at('}')) {
      const std::string_view label = in_.token().text;
      if (!in_.accept(TokenKind::Label)) {
        node.fields.push_back(in_.token());
      } else if (node.labelled.size() < Node::most_labels) {
        node.labelled.emplace_back(label, in_.token());
      }
      while (!in_.at(')') && !in_.at('}') && !in_.accept(',')) in_.skip_group();
    }
  }

  const Node& node_at(Position position) {
    const auto [node, is_new] = nodes_.find_or_add(position);
    if (is_new) {
      read_node(position, last_node_);
      node = last_node_;
    }
    return node;
  }

  const Node& node_of(const Token& mention) { return node_at(find(mention)); }

  // ---- The second pass ----

  // Nodes may form long chains and cycles, so each gets its id at once and its contents later.
  // `id` is where the id is remembered.
  template <class Id, class Item, class Fill>
  Id intern(Id& id, Table<Id, Item>& items, Fill fill) {
    if (!id) {
      id = items.add({});
      postponed_.emplace_back([&items, id, fill] { items[id] = fill(); });
    }
    return id;
  }

  FileId file_of(const Token& mention) {
    const auto [file, is_new] = files_at_.find_or_add(find(mention));
    if (is_new) file = read_file(node_of(mention));
    return file;
  }

  // A front end may describe one file twice. Its checksum tells that they are the same.
  FileId read_file(const Node& node) {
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
    return intern(files_[key], info_.files, [=, text = node["source"]] {
      DebugInfo::File file{std::string(name), std::string(directory), std::string(md5)};
      if (is_split) file.name = file.directory + "/" + file.name;
      if (!text.text.empty()) file.embedded_text = text.text;
      return file;
    });
  }

  // `inlined_at` is the location of the call, if the scope's function was inlined.
  ScopeId scope_of(Position scope, Position inlined_at) {
    if (!scope) return {};
    ScopeId& id = scopes_.find_or_add(scope, inlined_at).first;
    return intern(id, info_.scopes, [this, scope, inlined_at] {
      const Node& node = node_at(scope);
      if (node.kind != "DISubprogram") {
        return DebugInfo::Scope{.parent = scope_of(find(node["scope"]), inlined_at)};
      }
      return DebugInfo::Scope{.caller = location_at(inlined_at).line.scope,
                              .name = std::string(node["name"].text)};
    });
  }

  // Of a location, or of anything that was declared on a line.
  SourceLine line_of(Position position, const Node& written, Position inlined_at = {}) {
    const Position global = find(written["var"]);
    if (global) position = global;
    const Node& node = global ? node_at(global) : written;
    const Position scope = node.kind == "DISubprogram" ? position : find(node["scope"]);
    if (node.kind == "DILocation") inlined_at = find(node["inlinedAt"]);
    return {file_of(node["file"] ? node["file"] : node_at(scope)["file"]),
            static_cast<std::uint32_t>(node.number("line")),
            static_cast<std::uint32_t>(node.number("column")), scope_of(scope, inlined_at)};
  }

  // Most nodes are locations, and this is all that is kept of those.
  struct Location {
    SourceLine line;
    Position inlined_at;
  };

  const Location& location_at(Position position) {
    const auto [location, is_new] = locations_.find_or_add(position);
    if (is_new) {
      read_node(position, last_location_);
      location = {line_of(position, last_location_), find(last_location_["inlinedAt"])};
    }
    return location;
  }

  SourceTypeId type_of(const Token& mention) {
    const Position position = find(mention);
    if (!position) return {};
    return intern(types_.find_or_add(position).first, info_.types, [this, position] {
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
    const Position variable = find(written.variable);
    if (node_at(variable)["name"].text.empty()) return;
    const auto attachment =
        std::ranges::lower_bound(attachments_, written.statement, {}, &Attachment::first);
    const Position inlined_at =
        attachment != attachments_.end() && attachment->first == written.statement
            ? location_at(find(attachment->second)).inlined_at
            : Position{};
    const auto fill = [this, variable, inlined_at] {
      const Node& node = node_at(variable);
      return DebugInfo::Variable{std::string(node["name"].text),
                                 line_of(variable, node, inlined_at), type_of(node["type"])};
    };
    const DebugInfo::Statement& statement = info_.statements_[written.statement];
    DebugInfo::Record record{statement.position, written.is_address};
    record.variable.variable =
        intern(variables_.find_or_add(variable, inlined_at).first, info_.variables, fill);

    // An expression may end by saying which bits of the variable are meant. If it says more than
    // that, the variable is computed from the operand, and is not the operand itself.
    std::span<const Token> expression = node_at(find(written.expression)).fields;
    if (expression.size() >= 3 && expression.last(3)[0].text == "DW_OP_LLVM_fragment") {
      record.variable.offset = static_cast<std::uint32_t>(number_in(expression.last(3)[1]) / 8);
      expression = expression.first(expression.size() - 3);
    }
    if (expression.empty()) record.operand = written.operand;
    info_.records.push_back(std::move(record));

    // An alloca has no location, but its variable's declaration serves as one.
    if (written.is_address && written.definition != no_index) {
      SourceLine& line = info_.statements_[written.definition].line;
      if (!line) line = statement.line;
    }
  }

  using Attachment = std::pair<std::uint32_t, Mention>;  // A statement, and its `!dbg`.
  struct Definition {
    Position body;
  };
  struct Local {
    std::uint32_t statement = no_index;  // That defines it.
  };

  ir::Lexer in_;
  DebugInfo& info_;

  std::uint32_t depth_ = 0;  // Of round brackets.
  Position inner_;           // Of the token after the last `=` or `tail`, which begins nothing.
  ir::NameTable<Definition> definitions_;  // Of numbered nodes.
  ir::NameTable<Local> locals_;
  Position unit_;
  std::vector<Attachment> attachments_;
  std::vector<WrittenRecord> records_;

  Node last_node_, last_location_;  // Room to read in.
  ByPosition<Node> nodes_;
  ByPosition<Location> locations_;
  ByPosition<FileId> files_at_;
  std::map<std::pair<std::string_view, std::string_view>, FileId> files_;
  ByPosition<ScopeId> scopes_;
  ByPosition<SourceTypeId> types_;
  ByPosition<VariableId> variables_;
  std::vector<std::function<void()>> postponed_;
};

DebugInfo::DebugInfo(const Source& ir) : ir_(ir) {
  if (!mentions_file(ir.text())) return;
  try {
    DebugInfoReader(ir.text(), *this).read();
  } catch (const Error&) {
    // The text is damaged, and the parser will say where.
    statements_.clear();
    records.clear();
  }
}

}  // namespace rootwalk
