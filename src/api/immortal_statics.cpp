// Keeps the library's static objects, LLVM's and MLIR's among them, from being destroyed at exit.
//
// They would die before a program's own statics and threads, which may still compile a kernel. The
// linker sends the library's registrations of destructors here. One destructor does matter, the
// one in <iostream> that flushes std::cout, so the library must not include that header.

#include <pthread.h>

#include <memory>

namespace {

using Destructor = void (*)(void*);

struct ThreadLocal {
  Destructor destructor;
  void* object;
  ThreadLocal* earlier;
};

void destroy_thread_locals(void* latest) {
  for (auto* next = static_cast<ThreadLocal*>(latest); next != nullptr;) {
    const std::unique_ptr<ThreadLocal> each(next);
    each->destructor(each->object);
    next = each->earlier;
  }
}

}  // namespace

extern "C" {

int register_static(Destructor, void*, void*) asm("__wrap___cxa_atexit");
int register_thread_local(Destructor, void*, void*) asm("__wrap___cxa_thread_atexit");

int register_static(Destructor, void*, void*) { return 0; }

/// The C library's own list takes the loader's lock: see support/loader_lock.h. It is also the
/// first thing to be destroyed at exit, which leaves a key's values alone.
int register_thread_local(Destructor destructor, void* object, void* /*library*/) {
  static pthread_key_t key;
  static const int status = pthread_key_create(&key, destroy_thread_locals);
  if (status != 0) return status;
  auto* earlier = static_cast<ThreadLocal*>(pthread_getspecific(key));
  return pthread_setspecific(key, new ThreadLocal{destructor, object, earlier});
}
}
