// Printing, assertions and barriers.

#include <charconv>

#include "cpu/abi.h"
#include "support/console.h"
#include "support/elements.h"
#include "support/progress.h"

namespace tw::cpu::abi {
namespace {

/// Appends nested lists as NumPy writes them, and returns the element after the last.
template <class T>
const T* append(std::string& line, const Window& shape, int64_t axis, const T* next) {
  if (axis < shape.rank) {
    for (int64_t i = 0; i < shape.extents[axis]; ++i) {
      line += i == 0 ? "[" : ", ";
      next = append(line, shape, axis + 1, next);
    }
    line += "]";
    return next;
  }
  const Computed<T> value = *next;
  if (shape.type() == ElementType::Mask) {
    line += value != 0 ? "true" : "false";
  } else {
    char text[32];
    line.append(text, std::to_chars(text, std::end(text), value).ptr);
  }
  return next + 1;
}

Console& console_of(const Worker* worker) {
  return worker->console != nullptr ? *worker->console : Console::current();
}

}  // namespace

void tilewright_print_text(Worker* worker, const char* text, int64_t ends_line) {
  worker->line += text;
  if (ends_line == 0) return;
  worker->line += '\n';
  Progress::make_room();
  console_of(worker).print(worker->line);
  worker->line.clear();
}

void tilewright_print_tile(Worker* worker, const Window* shape, const std::byte* tile) {
  with_element_type(shape->type(), [&]<class T>(T) {
    append(worker->line, *shape, 0, reinterpret_cast<const T*>(tile));
  });
}

const void* tilewright_stop_flag(const Worker* worker) { return &console_of(worker).must_stop(); }

int64_t tilewright_barrier(Worker* worker, const char* file, int64_t line, int64_t column) {
  worker->last_barrier = {file, line, column};
  return worker->barrier() ? 1 : 0;
}

void tilewright_fail(Worker* worker, int64_t block, const char* message, const char* file,
                     int64_t line, int64_t column) {
  worker->failed_block = block;
  worker->failure.emplace(
      "check failed in block " + std::to_string(block) + ": " + worker->line + message,
      Place{file, line, column}.location());
}

}  // namespace tw::cpu::abi
