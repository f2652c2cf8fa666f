#include "engines/smpi/exec/loader.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <smpi/smpi.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <span>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace collsim::smpi::exec {
namespace {

/// A program's own symbols must come before the launcher's and the C library's, as they would in an executable. That
/// also rules out LD_PRELOAD, which is why calls are redirected after loading.
constexpr int load_flags = RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND;

const link_map* map_of(void* handle) {
  link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map;
}

template <typename Value>
Value* at_address(ElfW(Addr) address) {
  return reinterpret_cast<Value*>(address);  // NOLINT(performance-no-int-to-ptr)
}

enum class Caller : std::uint8_t { Program, Smpi };

/// A program may wrap an MPI function and call its PMPI form, which is then the one to replace. In SMPI, it is the MPI
/// form: the replacements themselves end up in the other.
std::string_view name_to_replace(const ElfW(Sym) & symbol, std::string_view name, Caller caller) {
  if (caller == Caller::Smpi) return name;
  if (symbol.st_shndx != SHN_UNDEF) return "";
  return name.starts_with("PMPI_") ? name.substr(1) : name;
}

/// Rewrites the addresses through which a loaded object calls the functions of others.
void redirect_calls(const link_map& object, const Replacements& replacements, Caller caller = Caller::Program) {
  std::map<std::int64_t, ElfW(Addr)> entries;
  for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry)
    entries[entry->d_tag] = entry->d_un.d_ptr;
  // Some C libraries have added the object's base to these, and some have not.
  const auto address_of = [&](int tag) { return entries[tag] + (entries[tag] < object.l_addr ? object.l_addr : 0); };
  const ElfW(Sym)* symbols = at_address<const ElfW(Sym)>(address_of(DT_SYMTAB));
  const char* names = at_address<const char>(address_of(DT_STRTAB));
  const ElfW(Addr) page = sysconf(_SC_PAGESIZE);
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const ElfW(Rela) & relocation :
         std::span(at_address<const ElfW(Rela)>(address_of(table)), entries[size] / sizeof(ElfW(Rela)))) {
      const ElfW(Sym) & symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      const Replacements::const_iterator found =
          replacements.find(name_to_replace(symbol, names + symbol.st_name, caller));
      if (found == replacements.end()) continue;
      const ElfW(Addr) slot = object.l_addr + relocation.r_offset;
      if (mprotect(at_address<void>(slot / page * page), page, PROT_READ | PROT_WRITE) != 0)
        throw InputError("cannot redirect the program's MPI calls: {}", std::strerror(errno));
      *at_address<void*>(slot) = found->second;
    }
  }
}

/// Loads the file itself, and with it the libraries that all copies share.
std::string prepare(const std::string& path, const Replacements& replacements) {
  void* const program = dlopen(path.c_str(), load_flags);
  if (program == nullptr) {
    std::string_view cause = dlerror();  // NOLINT(concurrency-mt-unsafe): there is one thread
    if (cause.starts_with(path + ": ")) cause.remove_prefix(path.size() + 2);
    throw InputError("{} cannot be loaded ({}). It must be built with smpicc, smpicxx or smpif90", path, cause);
  }
  void* const simgrid = dlsym(program, "smpi_main");
  if (simgrid != nullptr && simgrid != reinterpret_cast<void*>(&smpi_main))
    throw InputError("{} was built for a different SimGrid than collsim uses; build it again with the matching smpicc",
                     path);
  const bool is_fortran = dlsym(program, "user_main_") != nullptr;
  if (!is_fortran && dlsym(program, "main") == nullptr) throw InputError("{} has no main function", path);
  for (const link_map* object = map_of(program)->l_next; object != nullptr; object = object->l_next)
    redirect_calls(*object, replacements);
  // SMPI's Fortran functions call its C ones.
  if (Dl_info info{}; is_fortran && dladdr(simgrid, &info) != 0)
    redirect_calls(*map_of(dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD)), replacements, Caller::Smpi);
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read_from_start();
}

void* load_copy(const std::string& content) {
  static unsigned copies = 0;
  const Descriptor file(memfd_create("rank", MFD_CLOEXEC));
  if (!file.write_all(content)) throw InputError("cannot copy the program for each rank: {}", std::strerror(errno));
  // dlopen takes a path that it has seen for the same object, so each copy spells its own.
  std::string path = "/proc/self/fd/";
  for (unsigned bits = ++copies; bits > 0; bits /= 2) path += bits % 2 == 0 ? "./" : ".//";
  void* const copy = dlopen((path + std::to_string(file.get())).c_str(), load_flags);
  if (copy == nullptr)
    throw InputError("cannot load copy {} of the program: {}", copies, dlerror());  // NOLINT(concurrency-mt-unsafe)
  return copy;
}

}  // namespace

int run_own_copy(std::vector<std::string> words, const Replacements& replacements) {
  static const std::string content = prepare(words.front(), replacements);
  void* const copy = load_copy(content);
  redirect_calls(*map_of(copy), replacements);

  // Never freed: Fortran's library and the program's destructors may read them after the rank has ended.
  std::vector<char*>& arguments = *new std::vector<char*>(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](const std::string& word) { return strdup(word.c_str()); });
  const int count = static_cast<int>(words.size());
  if (void* const fortran = dlsym(copy, "user_main_")) {
    if (void* const set = dlsym(copy, "_gfortran_set_args"))
      reinterpret_cast<void (*)(int, char**)>(set)(count, arguments.data());
    reinterpret_cast<void (*)()>(fortran)();
    return 0;
  }
  return reinterpret_cast<int (*)(int, char**, char**)>(dlsym(copy, "main"))(count, arguments.data(), environ);
}

}  // namespace collsim::smpi::exec
