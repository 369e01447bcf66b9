// What the families of operations share while a function is printed.
//
// Each PTO value stands for an expression, a view or a tile variable. Views never become variables:
// they are kept as their parts, and a window is declared just before the instruction that moves it.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <map>
#include <variant>

#include "ascend/emit/cpp.h"
#include "ascend/emit/expression.h"
#include "ascend/emit/listing.h"
#include "ascend/emit/names.h"
#include "ir/pto/cores.h"

namespace tw::ascend::emit {

/// A view or a window. It has as many axes as the library's tensors, with the leading ones added.
struct View {
  static constexpr size_t rank = 5;

  mlir::Type element;
  Expr pointer;
  Expr offset = literal(0);
  std::array<Expr, rank> sizes;
  std::array<Expr, rank> strides;
  pto::Layout layout = pto::Layout::Nd;
  /// It is DN if it meets a column-major tile.
  bool may_be_dn = false;
  /// For a queue's slot, the variable that the library filled in.
  std::string variable;
  /// For a window, the `span` of its view.
  std::optional<Expr> outer_span;

  Expr start() const { return offset.is(0) ? pointer : infix(pointer, "+", offset); }
  /// How many elements from `pointer` on are known to be the tensor's.
  Expr span() const;
};

struct Tile {
  std::string name;
  /// Of its C++ type. That gives the strides, so a subview keeps its parent's width or height.
  pto::TileSpec spec;
  /// Nothing if only the variable knows.
  std::optional<Expr> address;
  /// Its valid rows and columns, where the variable does not hold them itself.
  std::optional<std::array<Expr, 2>> valid;
};

/// Where a tile starts: so many bytes into another, or into its memory.
struct Origin {
  const Tile* parent = nullptr;
  Expr offset = literal(0);
};

/// One core's end of a queue.
struct QueueEnd {
  std::string name;
  std::string type;
  std::optional<View> ring;

  /// For a language whose library has no such queue.
  struct Slots {
    int64_t bytes = 0;
    int64_t count = 0;
    /// How many the consumer's own buffer has.
    int64_t local_count = 0;
    /// Of two rings, the one to the cube core comes second.
    int64_t first_to_cube = 0;
    /// A pointer to bytes, unless the ring is in the consumer's buffer.
    std::optional<Expr> global;
    Expr vector_buffer = literal(0);
    Expr cube_buffer = literal(0);
  } slots;
};

/// What the two ends of a queue must agree on.
struct Channel {
  int64_t first_flag = 0;
  /// Where its ring starts in a block's workspace, if the kernel names no memory for it.
  int64_t workspace_offset = 0;
};

class Emitter;
struct File;

/// All that depends on the library for which the code is printed.
class Language {
 public:
  enum class Linkage : uint8_t { Private, Public, External, Entry };

  virtual ~Language() = default;

  /// "PTO C++".
  virtual std::string name() const = 0;
  /// The includes, and whatever `code` needs before it.
  virtual std::string preamble(File& file, llvm::StringRef code) const = 0;
  /// What follows `code`.
  virtual std::string appendix(File& /*file*/, llvm::StringRef /*code*/) const { return ""; }
  /// What stands before the result's type. `functions` are those that it runs.
  virtual std::string qualifiers(File& file, Linkage linkage,
                                 llvm::ArrayRef<mlir::func::FuncOp> functions) const = 0;
  /// Called at both ends of the body of a function that is printed by itself.
  virtual void begin_function(Emitter& /*to*/, Linkage /*linkage*/) const {}
  virtual void end_function(Emitter& /*to*/, Linkage /*linkage*/) const {}
  /// Encloses lines that only one kind of core runs.
  virtual void begin_core(Emitter& to, pto::KernelKind core) const = 0;
  virtual void end_core(Emitter& to, pto::KernelKind core) const = 0;
  /// Which of a block's vector cores this is.
  virtual Expr subblock() const = 0;

  virtual std::string tile_type(File& file, const pto::TileSpec& spec) const = 0;
  /// Declares a tile. `rows` and `cols` count where its valid shape is left open. With no origin,
  /// `move_tile` gives it one later.
  virtual Tile place_tile(Emitter& to, mlir::Value value, const pto::TileSpec& spec,
                          const Expr& rows, const Expr& cols,
                          const std::optional<Origin>& origin) const = 0;
  virtual void move_tile(Emitter& to, const Tile& tile, const Expr& address) const = 0;
  virtual void set_valid_shape(Emitter& to, const Tile& tile, const Expr& rows,
                               const Expr& cols) const = 0;

  /// Prints an instruction, a flag or a call into the library. False for any other operation.
  virtual bool emit(Emitter& to, mlir::Operation* op) const = 0;
};

const Language& pto_cpp();
const Language& ascend_c();

/// What all functions of the file share.
struct File {
  File(mlir::ModuleOp whole, const chip::Chip& target, const CppOptions& chosen)
      : module(whole),
        chip(target),
        options(chosen),
        language(chosen.language == CppOptions::Pto ? pto_cpp() : ascend_c()),
        symbols(whole) {}

  mlir::ModuleOp module;
  const chip::Chip& chip;
  CppOptions options;
  const Language& language;
  mlir::SymbolTable symbols;
  Names names;
  llvm::DenseMap<mlir::Operation*, std::string> function_names;
  Listing aliases;
  llvm::StringMap<std::string> alias_names;
  /// By id and directions.
  std::map<std::pair<int64_t, int64_t>, Channel> channels;
  /// For each block. If there are any, every function takes the workspace as a last parameter.
  int64_t workspace_bytes = 0;

  bool is_a5() const { return chip.family() == chip::Family::A5; }
  /// The short name of a long type.
  std::string alias(const std::string& wish, const std::string& type);
};

class Emitter {
 public:
  using Meaning = std::variant<Expr, View, Tile>;

  explicit Emitter(File& shared) : file(shared), names(shared.names) {}

  const Meaning& meaning(mlir::Value value) const { return meanings_.at(value); }
  Expr operator[](mlir::Value value) const { return std::get<Expr>(meaning(value)); }
  View view(mlir::Value value) const { return std::get<View>(meaning(value)); }
  Tile tile(mlir::Value value) const { return std::get<Tile>(meaning(value)); }
  void bind(mlir::Value value, Meaning meaning) { meanings_[value] = std::move(meaning); }

  std::string name_for(mlir::Value value, llvm::StringRef fallback);
  /// A variable of this scalar or pointer type that may hold anything.
  static Expr variable(std::string name, mlir::Type type);
  /// Declares a constant with the value that the expression has here.
  Expr snapshot(const std::string& name, mlir::Type type, const Expr& value);
  /// The same for an index that will be used many times, unless it is short already.
  Expr shorten(const Expr& index, const std::string& wish);
  /// Gives a value an expression with no effects, which may be folded into its one use.
  void define(mlir::Value value, const Expr& pure, llvm::StringRef fallback = {});
  /// Gives a value what the expression reads here and now.
  void read(mlir::Value value, const Expr& impure, llvm::StringRef fallback = {});

  /// "function<parameters>(arguments);"
  void invoke(const std::string& function, llvm::ArrayRef<std::string> arguments,
              llvm::ArrayRef<std::string> parameters = {});

  void emit(mlir::Block& block);

  File& file;
  Names names;
  Listing lines;
  /// The kind of core that runs the present line. Nothing if both do.
  std::optional<pto::KernelKind> core;
  /// The function has work for both kinds, so what belongs to one needs a guard.
  bool is_mixed = false;
  std::vector<mlir::func::FuncOp> callers;
  /// By id, and whether it is the cube's.
  std::map<std::pair<int64_t, bool>, QueueEnd> queue_ends;
  Expr workspace;
  /// The `GlobalTensor` of each pointer that is a parameter.
  llvm::StringMap<std::string> global_tensors;

 private:
  void emit(mlir::Operation* op);

  llvm::DenseMap<mlir::Value, Meaning> meanings_;
};

/// Becomes "`what` has no form in PTO C++", and then the way out.
struct Refusal : std::exception {
  mlir::Location location;
  std::string subject;
  std::string fix;

  Refusal(mlir::Location at, std::string refused, std::string way_out)
      : location(at), subject(std::move(refused)), fix(std::move(way_out)) {}
};
[[noreturn]] void refuse(mlir::Location location, const std::string& what,
                         const std::string& fix = {});

// Each family returns false for an operation that is not its own.
bool emit_control(Emitter& to, mlir::Operation* op);
bool emit_float(Emitter& to, mlir::Operation* op);
bool emit_instruction(Emitter& to, mlir::Operation* op);
bool emit_integer(Emitter& to, mlir::Operation* op);
bool emit_memory(Emitter& to, mlir::Operation* op);
bool emit_queue(Emitter& to, mlir::Operation* op);
bool emit_scalar(Emitter& to, mlir::Operation* op);
bool emit_sync(Emitter& to, mlir::Operation* op);

// value_names.cpp

/// For a scalar that the source has not named: what it is used for, or else how it is made.
std::string describe(const Emitter& to, mlir::Value value);

// types.cpp

/// Of an integer, an index or a float.
unsigned width_of(mlir::Type scalar);
/// Of a scalar or a pointer.
std::string type_text(mlir::Type type, mlir::Location location);
std::string type_text(File& file, const pto::TileSpec& spec);
std::string type_text(File& file, const View& view);
/// "PadValue::Zero", for an attribute that holds a case of an enumeration.
std::string enumerator(mlir::Attribute attribute);

// integers.cpp

/// The low bits of any integer, as a value of this type.
Expr wrapped(const Expr& value, mlir::Type type);
Expr as_signed(const Expr& value, mlir::Type type);
/// Of an unsigned C++ type, unless it cannot be negative.
Expr as_unsigned(const Expr& value, mlir::Type type);

// floats.cpp

Expr float_literal(const llvm::APFloat& value, mlir::Type type);
Expr as_float(const Expr& value, mlir::Type type);

// memory.cpp

Expr valid_rows(const Tile& tile);
Expr valid_cols(const Tile& tile);
/// A view of these axes, which are the last ones.
View make_view(Emitter& to, mlir::Value value, const Expr& pointer, llvm::ArrayRef<Expr> sizes,
               llvm::ArrayRef<Expr> strides);
/// The address in a pointer, or where a view or a window starts.
Expr pointer_of(const Emitter& to, mlir::Value value);

// pto_cpp.cpp

/// Declares a tile with no address. `rows` and `cols` count where its valid shape is left open.
Tile declare_tile(Emitter& to, mlir::Value value, pto::TileSpec spec, const Expr& rows,
                  const Expr& cols);
/// Returns the variable's name.
std::string declare_tensor(Emitter& to, mlir::Value value, const View& view);

// scalars.cpp

/// For the library's function that gives what `op` asks about the launch.
void read_grid(Emitter& to, mlir::Operation* op, Expr function);
/// The format and the value of a call of printf.
std::vector<std::string> print_arguments(const Emitter& to, pto::PrintOp op);

// cores.cpp

/// As `pto::implied_core`, but none for an instruction that gives a scalar, which both may use.
std::optional<pto::KernelKind> guarded_core(mlir::Operation* op);
llvm::StringRef macro_of(pto::KernelKind core);
/// Prints the one block of a function or a section, for the cores that run it.
void emit_for_cores(Emitter& to, mlir::Operation* scope, llvm::function_ref<void()> finish = [] {});

// control.cpp

/// Whether calls of it are replaced by its body, as C++ cannot say all that it is passed or
/// returns.
bool is_expanded(mlir::func::FuncOp function);

// queues.cpp

/// Fills in the file's channels, and the size of its workspace.
void plan_channels(File& file);
/// That of the queue which `op` opens.
Channel channel_of(const Emitter& to, mlir::Operation* op, int64_t id, int64_t directions);
/// The end that `op` uses.
const QueueEnd& queue_end(const Emitter& to, mlir::Operation* op, int64_t id);

}  // namespace tw::ascend::emit
