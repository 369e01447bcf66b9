#include "tilewright/report.h"

#include <cmath>

#include "runtime/page.h"
#include "tilewright/detail/page.h"

namespace tw {

int64_t Report::cycles() const {
  return impl_ ? std::llround(impl_->run().result.timing.cycles) : 0;
}

std::vector<Finding> Report::findings() const {
  return impl_ ? impl_->run().result.findings : std::vector<Finding>();
}

std::vector<Finding> Report::warnings() const {
  return impl_ ? impl_->run().result.warnings : std::vector<Finding>();
}

bool Report::is_complete() const { return !impl_ || impl_->run().result.is_complete; }

std::string Report::diagnostics() const {
  return impl_ ? report::findings_text(impl_->run().result) : "";
}

std::string Report::summary() const { return impl_ ? report::summary_text(impl_->run()) : ""; }
std::string Report::json() const { return impl_ ? report::json_text(impl_->run()) : ""; }
std::string Report::trace() const { return impl_ ? report::trace_text(impl_->run()) : ""; }
std::string Report::html() const { return runtime::page_of(impl_.get(), {}); }

std::string detail::html(const Report& report, const model::SourceReader& read_source) {
  return runtime::page_of(Impl::of(report).get(), read_source);
}

void detail::keep_inputs_for_pages() { runtime::keep_all_inputs(); }

}  // namespace tw
