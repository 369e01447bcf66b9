#include "npu/cann.h"

#include <sys/utsname.h>

#include "support/environment.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw::npu {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

}  // namespace

std::string host_processor() {
  utsname system{};
  uname(&system);
  return system.machine;
}

std::optional<Cann> Cann::find() {
  for (const char* variable : {"ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"}) {
    const std::optional<std::string> root = environment_variable(variable);
    if (!root) continue;
    if (std::error_code ignored; fs::is_directory(*root, ignored)) return Cann(fs::absolute(*root));
    throw UsageError(cat("cannot find CANN: ", variable, " is '", *root,
                         "', which is no folder; source the set_env.sh of your installation"));
  }
  std::vector<Path> bases{"/usr/local/Ascend"};
  if (const auto home = environment_variable("HOME")) {
    bases.insert(bases.begin(), Path(*home) / "Ascend");
  }
  for (const Path& base : bases) {
    for (const char* folder : {"cann", "ascend-toolkit/latest", "nnrt/latest"}) {
      if (is_there(base / folder)) return Cann(base / folder);
    }
  }
  return std::nullopt;
}

Cann Cann::get() {
  if (std::optional<Cann> found = find()) return std::move(*found);
  throw UsageError(
      "cannot find CANN: ASCEND_HOME_PATH is not set, and it is in neither ~/Ascend nor "
      "/usr/local/Ascend; install the CANN toolkit and source its set_env.sh, or use the model "
      "device, which needs no card");
}

std::optional<Cann::Path> Cann::first_of(std::initializer_list<const char*> files) const {
  for (const char* file : files) {
    for (const Path& folder : {root_, root_ / (host_processor() + "-linux")}) {
      if (is_there(folder / file)) return folder / file;
    }
  }
  return std::nullopt;
}

std::optional<Cann::Path> Cann::find_compiler() const {
  return first_of({"bin/bisheng", "tools/bisheng_compiler/bin/bisheng",
                   "tools/ccec_compiler/bin/bisheng", "ccec_compiler/bin/bisheng",
                   "compiler/ccec_compiler/bin/bisheng", "compiler/ccec_compiler/bin/ccec"});
}

std::optional<Cann::Path> Cann::find_ascend_c_headers() const {
  return first_of({"asc/include", "compiler/tikcpp/tikcfw"});
}

Cann::Path Cann::compiler() const {
  if (std::optional<Path> found = find_compiler()) return std::move(*found);
  throw UsageError(cat("the CANN in ", root_,
                       " has no compiler, bisheng; install the whole toolkit, or build a kernel "
                       "file where it is, with `tilewright compile --emit kernel`"));
}

Cann::Path Cann::acl_library() const {
  if (auto found = first_of({"lib64/libacl_rt.so", "lib64/libascendcl.so"})) return *found;
  throw UsageError(cat("the CANN in ", root_,
                       " has neither lib64/libacl_rt.so nor lib64/libascendcl.so; set "
                       "ASCEND_HOME_PATH to the folder that holds lib64, or install CANN again"));
}

Cann::Path Cann::pto_headers() const {
  const std::optional<std::string> named = environment_variable("TILEWRIGHT_PTO_ISA_PATH");
  const Path base = named ? fs::absolute(*named) : root_;
  for (const Path& folder :
       {base / "include", base / (host_processor() + "-linux/include"), base}) {
    if (!is_there(folder / "pto/pto-inst.hpp")) continue;
    if (!is_there(folder / "tw/cce.h")) return folder;
    throw UsageError(cat(folder,
                         " holds Tilewright's PTO headers, which are only for the model; set "
                         "TILEWRIGHT_PTO_ISA_PATH to a copy of the vendor's pto-isa"));
  }
  throw UsageError(cat("PTO C++ needs the vendor's pto/pto-inst.hpp, which is not in ", base,
                       "; set TILEWRIGHT_PTO_ISA_PATH to a copy of pto-isa, or build through "
                       "Ascend C with TILEWRIGHT_CODEGEN=ascendc"));
}

}  // namespace tw::npu
