// Keeps the library's static objects, LLVM's and MLIR's among them, from being destroyed at exit.
//
// They would die before a program's own statics and threads, which may still compile a kernel. The
// linker sends the library's registrations of destructors here. One destructor does matter, the
// one in <iostream> that flushes std::cout, so the library must not include that header.

#include <unistd.h>

extern "C" {

using Destructor = void (*)(void*);

int register_static(Destructor, void*, void*) asm("__wrap___cxa_atexit");
int register_thread_local(Destructor, void*, void*) asm("__wrap___cxa_thread_atexit");
int really_register_thread_local(Destructor, void*, void*) asm("__real___cxa_thread_atexit");

int register_static(Destructor, void*, void*) { return 0; }

/// The main thread's objects are the first to go at exit, so they count as statics.
int register_thread_local(Destructor destructor, void* object, void* library) {
  return gettid() == getpid() ? 0 : really_register_thread_local(destructor, object, library);
}
}
