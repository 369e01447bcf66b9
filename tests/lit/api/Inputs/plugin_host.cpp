// Loads a library and unloads it.

#include <dlfcn.h>

#include <cstdio>

int main(int /*argc*/, char** argv) {
  void* library = dlopen(argv[1], RTLD_LAZY);
  if (library == nullptr) {
    std::puts(dlerror());
    return 1;
  }
  std::puts("loaded");
  dlclose(library);
  std::puts("unloaded");
}
