// Runs a call of the PTO headers: finds its instruction, converts and checks its operands, and
// hands it to the model's tile library.

#include <cctype>
#include <deque>
#include <unordered_map>

#include "model/tiles/cross_core.h"
#include "model/tiles/extras.h"
#include "model/tiles/matrix.h"
#include "model/tiles/routes.h"
#include "native/pto/auto_mode.h"
#include "support/text.h"

namespace tw::native::pto {
namespace {

using chip::Opcode;
using chip::Pipe;
using chip::Place;
using Given = std::span<const calls::Operand>;
using Kind = calls::Operand::Kind;

constexpr size_t max_operands = 8;

struct Entry {
  /// As the kernel spells it.
  std::string name;
  Opcode opcode{};
  const tiles::Extra* extra = nullptr;
};

const Entry& entry_for(std::string_view form) {
  static std::deque<std::string> spellings;
  static const auto entries = [] {
    std::unordered_map<std::string_view, Entry> all;
    const auto add = [&](std::string_view key, Opcode opcode, const tiles::Extra* extra = nullptr) {
      all[key] = {std::string(key.substr(0, key.find(' '))), opcode, extra};
    };
    for (const chip::Instruction& row : chip::instructions()) {
      std::string& key = spellings.emplace_back(row.spelling);
      for (char& letter : key)
        letter = letter == '.' ? '_' : static_cast<char>(std::toupper(letter));
      add(key, row.opcode);
    }
    add("TCONCAT by counts", Opcode::TConcatIdx);
    for (const tiles::Extra& extra : tiles::extras()) add(extra.form, Opcode::TAdd, &extra);
    return all;
  }();
  return entries.at(form);
}

Place place_of(const calls::Operand& operand) {
  if (operand.kind == Kind::Tile) return static_cast<Place>(operand.tile->format->memory);
  return operand.kind == Kind::Tensor ? Place::Global : Place::Register;
}

/// The library wraps where it would cost more to saturate, or where PyTorch wraps.
bool usually_saturates(ElementType from, ElementType to) {
  using enum ElementType;
  return !((from == F16 && size_of(to) == 1) || (to == I16 && from != BF16) ||
           (from == I64 && to == I32));
}

class Issue {
 public:
  Issue(Core& core, const Site& site, const Entry& entry, Given given, const calls::Modes& modes)
      : core_(core), site_(site), entry_(&entry), given_(given), given_modes_(modes) {}

  void run() {
    find_nibbles();
    assign_roles();
    convert_operands();
    if (is_automatic_) add_sync();
    tiles::Call call{core_, site_, entry_->opcode, operands_, modes_};
    if (std::ranges::any_of(given_, image_of) && adapt_images(call, given_, operands_)) return;
    if (entry_->extra != nullptr) {
      check_types(call, roles_, entry_->extra->types);
      issue(*entry_->extra, call);
      // The scalar unit has written the total counts.
      if (entry_->name == "TCONCAT") tiles::order_pipes(core_, site_, Pipe::S, Pipe::V);
    } else {
      complete_modes();
      follow_library_gaps();
      take_floats_as_bits();
      check_types(call, roles_, type_rule(call));
      do_scalar_part();
      issue(call);
      if (is_scalar_loop()) tiles::order_pipes(core_, site_, Pipe::S, Pipe::V);
    }
    if (is_automatic_ && uses_several_pipes()) core_.barrier(site_, Pipe::All);
  }

 private:
  bool uses_several_pipes() const {
    return entry_->opcode == Opcode::MGather || entry_->opcode == Opcode::MScatter ||
           (entry_->extra != nullptr && std::ranges::count(roles_, Role::Written) > 1);
  }

  /// The library puts flags round these, so that kernels can treat them as vector instructions.
  bool is_scalar_loop() const { return pipe_ == Pipe::S && entry_->opcode == Opcode::TScatter; }

  void find_nibbles() {
    const auto has_nibbles = [](const calls::Operand& operand) {
      return operand.kind == Kind::Tile && operand.tile->format->has_nibbles;
    };
    if (std::ranges::none_of(given_, has_nibbles)) return;
    if (entry_->opcode != Opcode::TCvt || given_.size() > 2) {
      tiles::refuse(core_, site_, "of int4b_t", "only TCVT without a scratch tile takes that type");
    }
    entry_ = &entry_for(has_nibbles(given_.back()) ? "TCVT to int4" : "TCVT from int4");
  }

  void assign_roles() {
    std::array<Place, max_operands> storage{};
    const std::span places(storage.data(), given_.size());
    std::ranges::transform(given_, places.begin(), place_of);
    const chip::Instruction& row = chip::instruction(entry_->opcode);
    const auto pipe = row.pipe_for(core_.chip().family(), places);
    if (!pipe) {
      std::string memories;
      for (const Place place : places) {
        if (place != Place::Register)
          memories += cat(memories.empty() ? "" : ", ", to_string(place));
      }
      tiles::refuse(core_, site_, cat("with operands in ", memories, " on ", core_.chip().name));
    }
    pipe_ = *pipe;
    for (size_t i = 0; i < places.size(); ++i) {
      roles_[i] = entry_->extra != nullptr ? entry_->extra->roles[i] : row.role(i, places);
    }
    // It keeps the rest of its destination.
    if (entry_->opcode == Opcode::TInsert) roles_.back() = Role::ReadAndWritten;
  }

  void convert_operands() {
    for (const calls::Operand& operand : given_) {
      if (operand.kind != Kind::Tile || operand.tile->storage == 0) continue;
      if (!std::exchange(is_automatic_, true)) begin_auto_call();
      keep_in_place(*operand.tile);
    }
    for (size_t i = 0; i < given_.size(); ++i) {
      const calls::Operand& operand = given_[i];
      switch (operand.kind) {
        case Kind::Tile: operands_[i] = tile_of(core_, site_, *operand.tile, roles_[i]); break;
        case Kind::Tensor: operands_[i] = window_of(core_, site_, *operand.tensor); break;
        case Kind::Number: operands_[i] = tiles::Number{{operand.bits}, operand.type}; break;
        case Kind::Counts: operands_[i] = tiles::Number{}; break;
      }
    }
  }

  void add_sync() {
    if (uses_several_pipes()) core_.barrier(site_, Pipe::All);
    auto_sync(core_, site_, pipe_, operands_, roles_);
  }

  void complete_modes() {
    if (given_modes_.has_usual_saturation) {
      modes_.saturates = usually_saturates(tile(0).type, tile(given_.size() - 1).type);
    }
    if (entry_->opcode == Opcode::TStore && modes_.atomic == model::Atomic::None) {
      modes_.atomic = registers().atomic;
    }
    if (pipe_ == Pipe::M) modes_.hf32 = registers().hf32();
  }

  void take_floats_as_bits() {
    if (entry_->opcode != Opcode::TAnd && entry_->opcode != Opcode::TOr) return;
    for (size_t i = 0; i < operands_.size(); ++i) {
      ElementType& type = tile(i).type;
      if (is_float(type)) type = size_of(type) == 2 ? ElementType::U16 : ElementType::U32;
    }
  }

  /// The A2/A3 library takes the gap between rows from the window's width, and a row's length from
  /// the tile's. Where these differ the rows shift, and existing kernels rely on that.
  void follow_library_gaps() {
    const bool stores = entry_->opcode == Opcode::TStore;
    if ((!stores && entry_->opcode != Opcode::TLoad) || core_.chip().family() == chip::Family::A5)
      return;
    const tiles::Tile& local = tile(stores ? 0 : 1);
    auto& window = std::get<tiles::Window>(stores ? operands_.back() : operands_.front());
    const int64_t excess = window.sizes[4] - local.valid.cols;
    if (local.address.space != model::Space::Ub || local.box_order || !lines_are_rows(local) ||
        window.layout != tiles::Layout::Nd || window.sizes[3] < 2 || excess <= 0 ||
        local.valid.cols <= 0 || window.strides[3] < window.sizes[4]) {
      return;
    }
    core_.warn(Finding::Kind::Unsupported, site_, [&] {
      return model::Complaint{
          cat(site_.name, " has ", local.valid.cols, " valid columns and a window of ",
              window.sizes[4], ", so as on the chip it takes the rows to be ",
              window.strides[3] - excess, " elements apart and not ", window.strides[3]),
          "give the window the tile's valid shape"};
    });
    window.sizes[4] -= excess;
    window.strides[3] -= excess;
  }

  /// What the library, or the hardware, waits for and reads before the instruction itself.
  void do_scalar_part() {
    // Pointing the fixpipe at its scales is taken to wait for them: no existing kernel does so.
    if (std::ranges::count(given_.first(given_.size() - 1), Place::Scaling, place_of) != 0) {
      core_.barrier(site_, Pipe::Fix);
    }
    if (is_scalar_loop()) tiles::order_pipes(core_, site_, Pipe::V, Pipe::S);
    if (given_modes_.has_unit_flag) {
      tiles::order_pipes(core_, site_, pipe_ == Pipe::M ? Pipe::Fix : Pipe::M, pipe_);
    }
    if (entry_->opcode == Opcode::TCmpS && given_[1].kind == Kind::Tile) {
      tiles::order_pipes(core_, site_, Pipe::V, Pipe::S);
      const tiles::Tile holder = tile(1);
      operands_[1] =
          tiles::Number{core_.load(site_, holder.address, size_of(holder.type)), holder.type};
    }
    if (given_modes_.stops_early) {
      const std::span lists = operands_.first(operands_.size() - 3);
      const auto taken = tiles::records_until_exhausted(core_, site_, lists);
      for (size_t i = 0; i < lists.size(); ++i) {
        tile(i).valid.cols = taken[i] * model::sort_record_bytes / size_of(tile(i).type);
      }
      const auto count = [&](size_t list) { return static_cast<uint16_t>(taken[list]); };
      *given_.back().counts = {count(0), count(1), count(2), count(3)};
    }
  }

  tiles::Tile& tile(size_t index) { return std::get<tiles::Tile>(operands_[index]); }

  Core& core_;
  const Site& site_;
  const Entry* entry_;
  Given given_;
  const calls::Modes& given_modes_;
  tiles::Modes modes_ = modes_of(given_modes_);
  Pipe pipe_ = Pipe::V;
  bool is_automatic_ = false;
  std::array<Role, max_operands> role_storage_{};
  std::span<Role> roles_{role_storage_.data(), given_.size()};
  std::array<tiles::Operand, max_operands> operand_storage_;
  std::span<tiles::Operand> operands_{operand_storage_.data(), given_.size()};
};

}  // namespace
}  // namespace tw::native::pto

namespace tw::compat::pto_calls {

using namespace native::pto;

void issue(const char* form, Where where, std::initializer_list<Operand> operands,
           const Modes& modes) {
  const Entry& entry = entry_for(form);
  native::call(where, entry.name.c_str(), [&](Core& core, const Site& site) {
    Issue(core, site, entry, operands, modes).run();
  });
}

void sync_all(SyncCoreType cores, int64_t count, Where where) {
  native::call(where, "SYNCALL", [&](Core& core, const Site& site) {
    const int vector_cores = core.block_shape().vector_cores;
    const int per_block = cores == SyncCoreType::Mix       ? core.block_shape().cores()
                          : cores == SyncCoreType::AIVOnly ? std::max(vector_cores, 1)
                                                           : 1;
    if (count != 0 && count != core.block_count() * per_block) {
      tiles::refuse(core, site,
                    cat("among ", count, " of ", core.block_count() * per_block, " cores"));
    }
    tiles::sync_all(core, site, static_cast<tiles::Meeting>(cores));
  });
}

}  // namespace tw::compat::pto_calls
