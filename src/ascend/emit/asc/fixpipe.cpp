// Sums out of L0C: to global memory, to L1 or, on the 950, to a vector core's UB.
//
// `Fixpipe` first waits for its pipe to drain, which after a store takes long. So stores use the
// `DataCopy` that does the same without that.

#include "ascend/emit/asc/cube.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers fixpipe_helpers = R"(
// Rows that lie too far apart for one copy go one at a time.
template <class T, class Sum>
__aicore__ inline void StoreSums(const GlobalTensor<T>& dst, int64_t stride,
                                 const LocalTensor<Sum>& sums, DataCopyCO12DstParams params) {
  const bool fits = stride > 0 && stride <= 0xFFFFFFFF;
  const int32_t rows = params.mSize;
  params.mSize = fits ? rows : 1;
  params.dstStride = fits ? stride : params.nSize;
  for (int32_t row = 0; row < rows; row += params.mSize) {
    DataCopy(dst[row * stride], sums[row * 16], params);
  }
}

struct ToUB {
  static constexpr FixpipeConfig NZ{CO2Layout::NZ, true}, ROW_MAJOR{CO2Layout::ROW_MAJOR, true},
      COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR, true};
};
)";

namespace {

using Format = Drain::Format;

bool has_table(const Drain& how) {
  return how.scale && llvm::isa<pto::TileBufType>(how.scale.getType());
}

bool has_relu(const Drain& how) {
  const auto mode = how.op->getAttrOfType<pto::ReluAttr>("reluPreMode");
  return mode && mode.getValue() == pto::Relu::Normal;
}

/// A case of `QuantMode_t`.
std::string mode_of(const Drain& how) {
  const mlir::Type sum = how.sums.spec.element;
  const std::string each = has_table(how) ? "V" : "";
  if (!how.scale && how.element == sum) return "NoQuant";
  if (!how.scale && sum.isF32() && how.element.isF16()) return "F322F16";
  if (!how.scale && sum.isF32() && how.element.isBF16()) return "F322BF16";
  if (how.scale && how.element.isInteger(8)) return each + (sum.isF32() ? "QF322B8_PRE" : "REQ8");
  if (how.scale && sum.isInteger() && how.element.isF16()) return each + "DEQF16";
  refuse_form(how.op,
              cat("that turns ", element_text(sum), " into ", element_text(how.element),
                  how.scale ? " with" : " without", " a scale"),
              "move the sums as they are, and convert them on the vector core");
}

bool splits_channels(const Drain& how) {
  return how.format == Format::Fractals && how.width < fractal_lines;
}

/// Where the pitch of fractals counts blocks.
Expr stride_in_blocks(const Drain& how) {
  if (how.format != Format::Fractals) return how.stride;
  return quotient(how.stride, 8 * chip::block_bytes / width_of(how.element));
}

void drain_by_copy(Emitter& to, const Drain& how, const std::string& sums) {
  if (how.vector_core || how.format == Format::Columns) {
    refuse_form(how.op, "into UB with a scale for each column", "scale by one number");
  }
  if (has_table(how)) {
    to.invoke("SetFixPipeConfig", advanced(to.tile(how.scale).name, how.corner.cols));
  } else if (how.scale) {
    // An earlier copy may still read the register.
    to.invoke("PipeBarrier", {}, {"PIPE_FIX"});
    to.invoke("SetFixpipePreQuantFlag", to[how.scale].text);
  }
  const bool to_rows = how.format == Format::Rows;
  if (to_rows) to.invoke("SetFixpipeNz2ndFlag", {"1", "1", "1"});
  const bool may_be_far = to_rows && !Range{1, UINT32_MAX}.contains(how.stride.range);
  const std::string shape =
      cat("DataCopyCO12DstParams(", how.extents.cols.text, ", ", how.extents.rows.text, ", ",
          may_be_far ? "0" : stride_in_blocks(how).text, ", ", how.sums.height.text,
          ", QuantMode_t::", mode_of(how), ", ", has_relu(how) ? 1 : 0, ", ",
          splits_channels(how) ? "true" : "false", ", ", to_rows ? "true" : "false", ")");
  if (may_be_far) {
    to.invoke("tiles::StoreSums", {how.destination, how.stride.text, sums, shape});
  } else {
    to.invoke("DataCopy", {how.destination, sums, shape});
  }
}

void drain_by_fixpipe(Emitter& to, const Drain& how, const std::string& sums) {
  const bool is_a5 = to.file.is_a5();
  const std::string layout =
      std::array{"ROW_MAJOR", "NZ", "COLUMN_MAJOR"}.at(static_cast<size_t>(how.format));
  const Expr stride = is_a5 ? how.stride : stride_in_blocks(how);
  const std::string name = to.names.variable("drain");
  const std::string type =
      is_a5 ? cat("FixpipeParamsArch3510<CO2Layout::", layout, ">") : "FixpipeParamsV220";
  std::vector<std::string> arguments = {how.extents.cols.text, how.extents.rows.text,
                                        how.sums.height.text, stride.text};
  if (!is_a5) arguments.emplace_back(has_relu(how) ? "true" : "false");
  to.invoke(type + " " + name, arguments);

  const auto set = [&](const char* member, const std::string& value) {
    to.lines.add(cat(name, ".", member, " = ", value, ";"));
  };
  if (is_a5 && has_relu(how)) set("reluEn", "true");
  if (const std::string mode = mode_of(how); mode != "NoQuant") {
    set("quantPre", "QuantMode_t::" + mode);
  }
  if (how.scale) set("deqScalar", to[how.scale].text);
  if (splits_channels(how)) set("isChannelSplit", "true");
  if (how.format == Format::Columns) set("params.srcNzC0Stride", "1");
  if (how.vector_core == 1) set("subBlockId", "true");

  std::vector<std::string> parameters;
  if (how.vector_core || how.format != Format::Rows) {
    parameters = {element_text(how.element), element_text(how.sums.spec.element),
                  (how.vector_core ? "tiles::ToUB::" : "CFG_") + layout};
  }
  to.invoke("Fixpipe", {how.destination, sums, name}, parameters);
}

}  // namespace

void drain(Emitter& to, const Drain& how) {
  if (!how.sums.has_columns || !how.sums.lines_are_rows || how.sums.width != fractal_lines) {
    refuse_form(how.op, "from an acc tile that is not NZ with fractal=1024");
  }
  if (is_known_ragged(how.corner.cols, fractal_lines)) {
    refuse_form(how.op, "from the middle of a line of 16 sums");
  }
  const std::string sums = how.sums.at(how.sums.lines(how.corner));
  // `Fixpipe` would want a table in L1, but PTO has moved it on already.
  const bool copies = how.is_global || has_table(how);
  unless_empty(to, {how.extents.rows, how.extents.cols},
               [&] { (copies ? drain_by_copy : drain_by_fixpipe)(to, how, sums); });
}

}  // namespace tw::ascend::emit::asc
