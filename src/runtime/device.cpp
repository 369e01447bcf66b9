#include "runtime/device.h"

#include "support/environment.h"
#include "support/text.h"
#include "support/thread_pool.h"
#include "tilewright/error.h"

namespace tw::runtime {
namespace {

struct Choice {
  std::string name;
  /// For messages.
  const char* origin;
  uint16_t card = 0;
};

Choice parse_choice(std::string_view given) {
  const std::string text = given.empty() ? environment_variable("TILEWRIGHT_DEVICE").value_or("cpu")
                                         : std::string(given);
  Choice choice{llvm::StringRef(text).lower(), given.empty() ? " (from TILEWRIGHT_DEVICE)" : ""};
  if (llvm::StringRef rest = choice.name;
      rest.consume_front("npu:") && !rest.getAsInteger(10, choice.card)) {
    choice.name = "npu";
  }
  if (llvm::is_contained({"cpu", "model", "npu"}, choice.name)) return choice;
  throw UsageError(cat("unknown device '", text, "'", choice.origin,
                       "; use cpu or model, or for a card npu or npu:N"));
}

std::shared_ptr<const npu::Card> open_card(const Choice& choice) try {
  return choice.name == "npu" ? npu::Card::open(choice.card) : nullptr;
} catch (const Error& error) {
  throw UsageError(cat("the npu device", choice.origin, " is not available: ", error.message()));
}

}  // namespace

void Context::add(const std::shared_ptr<Queue>& queue) {
  const std::scoped_lock lock(queue_lists_mutex());
  std::erase_if(queues_, [](const std::shared_ptr<Queue>& each) { return each->is_retired(); });
  queues_.push_back(queue);
}

void Context::synchronize() {
  std::vector<std::pair<std::shared_ptr<Queue>, Queue::Ticket>> ends;
  {
    const std::scoped_lock lock(queue_lists_mutex());
    for (const auto& queue : queues_) ends.emplace_back(queue, queue->last_ticket());
  }
  for (const auto& [queue, ticket] : ends) queue->wait(ticket);
  for (const auto& [queue, ticket] : ends) queue->synchronize(ticket);
}

const chip::Chip* named_chip(std::string_view soc) {
  if (!soc.empty()) return &chip::find_chip(soc);
  return environment_variable("TILEWRIGHT_SOC") ? &chip::default_chip() : nullptr;
}

const chip::Chip& chip_for(const Program& program, const chip::Chip* named) {
  if (named != nullptr) return *named;
  return program.own_chip() != nullptr ? *program.own_chip() : chip::default_chip();
}

Device::Device(std::string_view name, std::string_view soc, const ModelOptions& model_options)
    : name_(parse_choice(name).name),
      model_options_(model_options),
      named_chip_(named_chip(soc)),
      card_(open_card(parse_choice(name))),
      route_(card_ ? Route::from_environment() : Route()),
      chip_(card_                    ? card_->chip(named_chip_)
            : named_chip_ != nullptr ? *named_chip_
                                     : chip::default_chip()),
      target_(cpu::Target::host()),
      cores_(thread_count()) {
  // On the 310P, kernels run on the cores that have both units.
  const bool is_unsplit = chip_.family() == chip::Family::Ascend310P;
  if (is_model()) cores_ = is_unsplit ? chip_.cube_cores : chip_.vector_cores;
  if (card_) cores_ = is_unsplit ? card_->cube_cores(chip_) : card_->vector_cores(chip_);
  if (model_options.max_instructions < 1) {
    throw UsageError(
        cat("expected a limit of at least 1 instruction, got ", model_options.max_instructions));
  }
}

std::string Device::description() const {
  if (card_) {
    return cat(name_, ":", card_->index(), ": ", chip_.name, ", ", card_->cube_cores(chip_),
               " cube and ", card_->vector_cores(chip_), " vector cores");
  }
  if (is_model()) {
    return cat(name_, ": ", chip_.name, ", ", chip_.cube_cores, " cube and ", chip_.vector_cores,
               " vector cores, on ", count_text(thread_count(), "thread"));
  }
  return cat(name_, ": ", target_.cpu, ", ", target_.isa_name(), ", ",
             count_text(cores_, "thread"));
}

}  // namespace tw::runtime
