#include "runtime/linux/loaded_file.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "runtime/code/notes.h"
#include "runtime/format/elf_reader.h"
#include "runtime/object.h"
#include "runtime/process.h"

// GNU's linker gives the symbols `.startof.NAME` and `.sizeof.NAME` the address and the size of the
// section NAME, in the file that it is making. linker.S stores three of those here. With another
// linker they are 0.
struct LinkersAnswer {
  const void* start_of_code;
  const std::uint8_t* start_of_stack_maps;
  std::size_t size_of_stack_maps;
};
extern "C" const LinkersAnswer rootwalk_linkers_answer;

namespace rootwalk::runtime {
namespace {

using elf::Bytes;

Bytes loaded_bytes(Address address, std::size_t size) {
  return {reinterpret_cast<const std::uint8_t*>(address), size};
}

std::span<const Address> words_between(Address begin, Address end) {
  begin = (begin + word_size - 1) / word_size * word_size;
  return {word_at(begin), end > begin ? (end - begin) / word_size : 0};
}

// C's own functions open files here, because a program is free to have an `open` or a `close` that
// does something else.
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
File open_file(const char* path) { return {std::fopen(path, "re"), std::fclose}; }

// One line of the kernel's list of what this process has mapped.
struct Region {
  Address begin = 0;
  Address end = 0;
  std::string path;  // Where the file is now, whatever it was called when it was opened.
};

template <class Predicate>
Region find_region(Predicate is_wanted) {
  const File list = open_file("/proc/self/maps");
  std::array<char, PATH_MAX + 128> line{};
  while (list && std::fgets(line.data(), line.size(), list.get())) {
    char* rest = line.data();
    Region region{.begin = std::strtoul(rest, &rest, 16), .end = std::strtoul(rest + 1, &rest, 16)};
    rest += std::strcspn(rest, "/[");
    region.path.assign(rest, std::strcspn(rest, "\n"));
    if (is_wanted(region)) return region;
  }
  return {};
}

// The bytes of a file, while this lasts. There are none if it can't be read.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path) {
    const File file = open_file(path.c_str());
    if (!file || std::fseek(file.get(), 0, SEEK_END) != 0) return;
    const std::size_t size = std::ftell(file.get());
    void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
    if (memory != MAP_FAILED) bytes_ = {static_cast<std::uint8_t*>(memory), size};
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  }

  Bytes bytes() const { return bytes_; }
  bool has_at(std::size_t offset, Bytes part) const {
    return offset <= bytes_.size() && part.size() <= bytes_.size() - offset &&
           std::ranges::equal(bytes_.subspan(offset, part.size()), part);
  }

 private:
  std::span<std::uint8_t> bytes_;
};

// A path may lead to another file by now. The right one has the same segments, and the same notes,
// among which linkers put a hash of the contents.
bool is_the_same(const MappedFile& file, const LoadedFile& loaded) {
  elf::FileHeader header;
  if (file.bytes().size() < sizeof header) return false;
  std::memcpy(&header, file.bytes().data(), sizeof header);
  const auto segments = reinterpret_cast<Address>(loaded.segments.data());
  return file.has_at(header.segment_headers,
                     loaded_bytes(segments, loaded.segments.size_bytes())) &&
         std::ranges::all_of(loaded.segments, [&](const Elf64_Phdr& segment) {
           return segment.p_type != PT_NOTE ||
                  file.has_at(segment.p_offset,
                              loaded_bytes(loaded.load_bias + segment.p_vaddr, segment.p_filesz));
         });
}

FileContents read_contents(const elf::Reader& file, Address load_bias) {
  if (file.sections().empty()) throw std::runtime_error("its section headers have been removed");
  const auto placed = [&](elf::SymbolType type) {
    std::vector<LoadedSymbol> symbols;
    for (const auto& [name, address, size] : file.symbols(type)) {
      symbols.push_back({std::string(name), load_bias + address.offset, size});
    }
    return symbols;
  };
  FileContents contents{.functions = placed(elf::SymbolType::Function),
                        .variables = placed(elf::SymbolType::Data)};
  for (const std::uint32_t number : file.sections_named(elf::stack_map_section)) {
    const elf::SectionHeader& section = file.sections()[number];
    contents.stack_maps.push_back(
        loaded_bytes(load_bias + section.address, file.contents(section).size()));
  }
  return contents;
}

// Its stack maps, if the linker has said where they are.
std::optional<Bytes> stack_maps_by_linker(const LoadedFile& file) {
  const LinkersAnswer& answer = rootwalk_linkers_answer;
  const auto code = reinterpret_cast<Address>(answer.start_of_code);
  if (code < file.begin() || code >= file.end()) return std::nullopt;
  // With `-z pack-relative-relocs`, ld 2.40 has the size relocated as if it were an address.
  const std::size_t size = answer.size_of_stack_maps;
  return Bytes(answer.start_of_stack_maps, size >= file.load_bias ? size - file.load_bias : size);
}

FileContents read_from_disk(const LoadedFile& loaded) {
  const Address begin = loaded.begin();
  const Region region =
      find_region([&](const Region& each) { return each.begin <= begin && begin < each.end; });
  for (const std::string& path :
       {region.path, loaded.name.empty() ? executable_path() : loaded.name}) {
    const MappedFile file(path);
    if (is_the_same(file, loaded))
      return read_contents(elf::Reader(file.bytes()), loaded.load_bias);
  }
  throw std::runtime_error("the file that was loaded is gone, has changed or can't be opened");
}

// Where the linker has told us of the stack maps, the file is wanted only for its names.
FileContents contents_of(const LoadedFile& file) {
  const std::optional<Bytes> stack_maps = stack_maps_by_linker(file);
  FileContents contents;
  try {
    contents = read_from_disk(file);
  } catch (const std::exception&) {
    if (!stack_maps) throw;
  }
  if (stack_maps) contents.stack_maps = {*stack_maps};
  return contents;
}

bool is_ready([[maybe_unused]] const LoadedFile& file) {
#ifdef DLFO_STRUCT_HAS_EH_DBASE  // Only since glibc 2.35 is there a way to ask.
  dl_find_object found{};
  return _dl_find_object(reinterpret_cast<void*>(file.begin()), &found) == 0;
#else
  return true;
#endif
}

void add_notes(const Notes& notes, SystemFile& file) {
  for (const auto& [note, address] : notes.read<global_roots::Note>(global_roots::note_type)) {
    file.global_roots.emplace_back(
        reinterpret_cast<const global_roots::Run*>(address + note.distance_to_table),
        note.run_count);
  }
  for (const auto& [note, address] :
       notes.read<global_roots::Note>(global_roots::thread_local_note_type)) {
    const auto* table =
        reinterpret_cast<const global_roots::ThreadLocalRun*>(address + note.distance_to_table);
    file.thread_local_roots.insert(file.thread_local_roots.end(), table, table + note.run_count);
  }
  for (const BarrierClaim& claim : notes.barrier_claims()) file.barrier_claims.push_back(claim);
  for (const auto& note : notes.read<ValueFormat>(value_format_note_type)) {
    file.value_formats.push_back(note.first);
  }
}

}  // namespace

Address LoadedFile::begin() const {
  return load_bias + std::ranges::find(segments, PT_LOAD, &Elf64_Phdr::p_type)->p_vaddr;
}

Address LoadedFile::end() const {
  Address end = 0;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_LOAD) end = load_bias + segment.p_vaddr + segment.p_memsz;
  }
  return end;
}

SystemFile LoadedFile::describe() const {
  SystemFile file{name, begin(), end(), is_ready(*this)};
  for (const Elf64_Phdr& segment : segments) {
    const Address start = load_bias + segment.p_vaddr;
    if (segment.p_type == PT_NOTE) {
      add_notes({loaded_bytes(start, segment.p_memsz), segment.p_align}, file);
    } else if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
      file.writable_words.push_back(words_between(start, start + segment.p_memsz));
    }
  }
  file.read = [loaded = *this] { return contents_of(loaded); };
  return file;
}

std::vector<LoadedFile> list_loaded_files() {
  std::vector<LoadedFile> files;
  const auto add = [](dl_phdr_info* file, std::size_t /*size*/, void* list) {
    static_cast<std::vector<LoadedFile>*>(list)->push_back(
        {file->dlpi_name, file->dlpi_addr, {file->dlpi_phdr, file->dlpi_phnum}});
    return 0;
  };
  dl_iterate_phdr(add, &files);
  // The kernel lends every process a small library, which was never a file.
  std::erase_if(files,
                [](const LoadedFile& file) { return file.begin() == getauxval(AT_SYSINFO_EHDR); });
  return files;
}

LoadCounts count_loaded_files() {
  LoadCounts counts;
  const auto read_first = [](dl_phdr_info* file, std::size_t /*size*/, void* result) {
    *static_cast<LoadCounts*>(result) = {file->dlpi_adds, file->dlpi_subs};
    return 1;
  };
  dl_iterate_phdr(read_first, &counts);
  return counts;
}

std::span<const Address> words_of_small_blocks() {
  const Region region = find_region([](const Region& each) { return each.path == "[heap]"; });
  // The kernel may list it in several pieces, of which this is the first.
  const auto end = reinterpret_cast<Address>(sbrk(0));
  return words_between(region.begin, region.begin == 0 ? 0 : end - mallinfo2().keepcost);
}

}  // namespace rootwalk::runtime
