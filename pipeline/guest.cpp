#include "pipeline/guest.h"

#include "runtime/platform.h"

#ifdef ROOTWALK_CAN_RUN

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "ir/bits.h"
#include "ir/diagnostic.h"
#include "ir/prose.h"
#include "pipeline/runnable.h"
#include "runtime/linux/loaded_file.h"

namespace rootwalk::pipeline {
namespace {

using runtime::Address;

// An executable's code expects its thread-local variables just below the thread pointer, where this
// process has the tool's. So among the tool's is a room that it doesn't use, and the executable's
// end with a *filler*, which pushes the others down into that room. Its first byte is not 0, so
// that the room is part of the *template* that the C library copies for each new thread.
constexpr std::size_t room_alignment = 64;
alignas(room_alignment) thread_local char room[16 << 10] = {1};
constexpr std::string_view filler_name = "rootwalk.filler";

std::size_t filler_bytes() {
  return static_cast<char*>(__builtin_thread_pointer()) - std::end(room);
}

elf::Reader reader_of(const std::string& file) {
  return elf::Reader({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()});
}

// Gives `visit` each entry of the table that instructs the system's loader, to read or to change,
// and the text that the entries' offsets lead into.
template <class Visit>
void visit_dynamic_entries(std::string& file, Visit visit) {
  const elf::Reader reader = reader_of(file);
  for (const std::uint32_t number : reader.sections_named(".dynamic")) {
    const elf::SectionHeader& table = reader.sections()[number];
    const char* text = &file[reader.sections()[table.link].offset];
    for (Elf64_Dyn& entry : std::span(reinterpret_cast<Elf64_Dyn*>(&file[table.offset]),
                                      table.size / sizeof(Elf64_Dyn))) {
      visit(entry, text);
    }
  }
}

// The executable as a library that has no constructors or destructors, since we call those.
std::string as_library(std::string file) {
  reinterpret_cast<Elf64_Ehdr*>(file.data())->e_type = ET_DYN;
  visit_dynamic_entries(file, [](Elf64_Dyn& entry, const char* /*text*/) {
    if (entry.d_tag == DT_FLAGS_1) entry.d_un.d_val &= ~DF_1_PIE;
    for (const int list : {DT_PREINIT_ARRAYSZ, DT_INIT_ARRAYSZ, DT_FINI_ARRAYSZ}) {
      if (entry.d_tag == list) entry.d_un.d_val = 0;
    }
  });
  return file;
}

Error cannot_load() { return Error(fmt::format("cannot load the program: {}", dlerror())); }

// These are loaded first, so that their variables are there to be found.
void load_libraries(std::string& file) {
  std::vector<std::string> names;
  std::vector<std::string_view> folders;
  visit_dynamic_entries(file, [&](const Elf64_Dyn& entry, const char* text) {
    if (entry.d_tag == DT_NEEDED) names.emplace_back(text + entry.d_un.d_val);
    if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH) {
      folders = split(text + entry.d_un.d_val, ":");
    }
  });
  for (const std::string& name : names) {
    const auto load = [](const std::string& path) {
      return dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr;
    };
    const auto load_from = [&](std::string_view folder) {
      return load(fmt::format("{}/{}", folder, name));
    };
    if (std::ranges::none_of(folders, load_from) && !load(name)) throw cannot_load();
  }
}

// A variable that both the executable and a library have. gcc's code wants `optind` within reach of
// a 32-bit offset, so the linker makes room for a copy in the executable. Or the program defines an
// `opterr` of its own. Either way, the library must use the executable's.
struct SharedVariable {
  Address librarys = 0;
  Address offset = 0;             // Of the executable's.
  std::size_t bytes_to_copy = 0;  // 0 if the program gives it a value.
};

std::vector<SharedVariable> find_shared_variables(const elf::Reader& file) {
  std::vector<Address> copies;
  for (const elf::SectionHeader& table : file.sections()) {
    if (table.type != elf::SectionType::Relocations) continue;
    for (const elf::Relocation& relocation : file.relocations(table)) {
      if (relocation.type == elf::RelocationType::Copy) copies.push_back(relocation.offset);
    }
  }
  std::vector<SharedVariable> variables;
  for (const auto& [name, address, size] : file.exported_symbols(elf::SymbolType::Data)) {
    const void* librarys = dlsym(RTLD_DEFAULT, std::string(name).c_str());
    if (!librarys) continue;
    const bool is_copy = std::ranges::count(copies, address.offset) != 0;
    variables.push_back({reinterpret_cast<Address>(librarys), address.offset, is_copy ? size : 0});
  }
  return variables;
}

// A library reaches such a variable through a word of its global offset table.
std::vector<Address*> offset_table_of(const runtime::LoadedFile& file) {
  const auto segment = std::ranges::find(file.segments, PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (segment == file.segments.end()) return {};
  Address start = 0;
  std::size_t bytes = 0;
  for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(file.load_bias + segment->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_RELA) start = entry->d_un.d_ptr;
    if (entry->d_tag == DT_RELASZ) bytes = entry->d_un.d_val;
  }
  if (start < file.load_bias) start += file.load_bias;  // Some loaders have added it already.
  std::vector<Address*> words;
  for (const Elf64_Rela& relocation :
       std::span(reinterpret_cast<const Elf64_Rela*>(start), bytes / sizeof(Elf64_Rela))) {
    if (ELF64_R_TYPE(relocation.r_info) != R_X86_64_GLOB_DAT) continue;
    words.push_back(reinterpret_cast<Address*>(file.load_bias + relocation.r_offset));
  }
  return words;
}

void make_writable(Address address, std::size_t bytes) {
  const Address page = address - address % sysconf(_SC_PAGESIZE);
  if (mprotect(reinterpret_cast<void*>(page), address + bytes - page, PROT_READ | PROT_WRITE) !=
      0) {
    throw Error("cannot load the program: the system doesn't let it set up its variables");
  }
}

void share(std::span<const SharedVariable> variables, Address load_bias) {
  for (const auto& [librarys, offset, bytes_to_copy] : variables) {
    auto* const copy = reinterpret_cast<void*>(load_bias + offset);
    const auto* const original = reinterpret_cast<const void*>(librarys);
    // The loader has copied most of them, and has made the constant ones read-only since.
    if (std::memcmp(copy, original, bytes_to_copy) != 0) std::memcpy(copy, original, bytes_to_copy);
  }
  for (const runtime::LoadedFile& file : runtime::list_loaded_files()) {
    for (Address* const word : offset_table_of(file)) {
      const auto variable = std::ranges::find(variables, *word, &SharedVariable::librarys);
      if (variable == variables.end()) continue;
      make_writable(reinterpret_cast<Address>(word), sizeof *word);
      *word = load_bias + variable->offset;
    }
  }
}

// The segment that is a file's template. Its variables end at the thread pointer.
const Elf64_Phdr& template_of(const runtime::LoadedFile& file) {
  return *std::ranges::find(file.segments, PT_TLS, &Elf64_Phdr::p_type);
}

// Puts the guest's initial values in the room: this thread's, and that of the threads to come.
void initialize_thread_locals(const runtime::LoadedFile& tool, const runtime::LoadedFile& guest) {
  const auto start_of = [](const Elf64_Phdr& segment) {
    return static_cast<char*>(__builtin_thread_pointer()) -
           align_up(segment.p_memsz, segment.p_align);
  };
  const Elf64_Phdr& values = template_of(guest);
  room[0] = 0;
  std::memcpy(start_of(values), reinterpret_cast<const void*>(guest.load_bias + values.p_vaddr),
              values.p_filesz);
  const Address future_room =
      tool.load_bias + template_of(tool).p_vaddr + (std::begin(room) - start_of(template_of(tool)));
  make_writable(future_room, sizeof room);
  std::memcpy(reinterpret_cast<void*>(future_room), room, sizeof room);
}

}  // namespace

std::string filler_as_assembly() {
  return fmt::format(R"(.section .tbss, "awT", @nobits
.type {0}, @object
{0}: .zero {1}
.section .note.GNU-stack, "", @progbits
)",
                     filler_name, filler_bytes() + 1);
}

std::string obstacle_to_hosting(const std::string& executable) {
  const elf::Reader file = reader_of(executable);
  std::uint64_t bytes = 0;
  for (const elf::SectionHeader& section : file.sections()) {
    if ((section.flags & SHF_TLS) == 0) continue;
    bytes += section.size + section.alignment;
    if (bytes > sizeof room + filler_bytes() || section.alignment > room_alignment) {
      return "there is no room for its thread-local variables";
    }
  }
  const std::vector<elf::NamedSymbol> variables = file.symbols(elf::SymbolType::ThreadLocal);
  if (variables.empty() || variables.back().name != filler_name) {
    return "its thread-local variables would lie among rootwalk's";
  }
  // The system's loader would give the library a copy of its own.
  if (!file.exported_symbols(elf::SymbolType::ThreadLocal).empty()) {
    return "a library uses one of its thread-local variables";
  }
  for (const elf::NamedSymbol& function : file.exported_symbols(elf::SymbolType::Function)) {
    if (is_allocator(function.name)) return fmt::format("it has its own @{}", function.name);
  }
  return {};
}

std::string file_in_memory(std::string_view bytes) {
  // The low numbers are left for the program's own files.
  constexpr int least_number = 100;
  const int made = memfd_create("program", MFD_CLOEXEC);
  const int moved = fcntl(made, F_DUPFD_CLOEXEC, least_number);
  if (moved >= 0) close(made);
  const int number = moved >= 0 ? moved : made;
  if (write(number, bytes.data(), bytes.size()) != std::ssize(bytes)) {
    throw Error(fmt::format("cannot hold the program in memory: {}", std::strerror(errno)));
  }
  return fmt::format("/proc/self/fd/{}", number);
}

Guest::Guest(const std::string& executable) : file_(reader_of(executable)) {
  if (const std::string obstacle = obstacle_to_hosting(executable); !obstacle.empty()) {
    throw Error(fmt::format("unsupported: watching this program, since {}", obstacle));
  }
  std::string library = as_library(executable);
  load_libraries(library);
  const std::vector<SharedVariable> variables = find_shared_variables(file_);
  void* const handle = dlopen(file_in_memory(library).c_str(), RTLD_LAZY | RTLD_GLOBAL);
  link_map* loaded = nullptr;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) {
    throw cannot_load();
  }
  load_bias_ = loaded->l_addr;
  // The loader puts a file at the address that it was linked for, if that is free.
  if (load_bias_ != 0 && reinterpret_cast<const Elf64_Ehdr*>(executable.data())->e_type != ET_DYN) {
    throw Error(
        "unsupported: an input is not position-independent, and the address that it needs is in "
        "use; compile it with -fPIE, or with llc's -relocation-model=pic");
  }
  share(variables, load_bias_);
  const std::vector<runtime::LoadedFile> files = runtime::list_loaded_files();
  initialize_thread_locals(files.front(),
                           *std::ranges::find(files, loaded->l_name, &runtime::LoadedFile::name));
}

std::vector<runtime::LoadedSymbol> Guest::symbols(elf::SymbolType type) const {
  std::vector<runtime::LoadedSymbol> symbols;
  for (const auto& [name, address, size] : file_.symbols(type)) {
    symbols.push_back({std::string(name), load_bias_ + address.offset, size});
  }
  return symbols;
}

std::vector<Address> Guest::list(elf::SectionType type) const {
  std::vector<Address> entries;
  for (const elf::SectionHeader& section : file_.sections()) {
    if (section.type != type) continue;
    const std::span listed(reinterpret_cast<const Address*>(load_bias_ + section.address),
                           section.size / sizeof(Address));
    entries.insert(entries.end(), listed.begin(), listed.end());
  }
  return entries;
}

}  // namespace rootwalk::pipeline

#endif
