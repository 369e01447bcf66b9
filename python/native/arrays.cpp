#include "arrays.h"

#include <nanobind/ndarray.h>

#include <algorithm>

#include "support/strides.h"
#include "tilewright/detail/npu.h"

namespace tw::python {
namespace {

// What nanobind lacks of DLPack 1.x.

struct Version {
  uint32_t major;
  uint32_t minor;
};

struct VersionedTensor {
  static constexpr uint64_t read_only = 1;
  static constexpr uint64_t copied = 2;

  Version version;
  void* context;
  void* deleter;
  uint64_t flags;
  nb::dlpack::dltensor tensor;
};

struct ExchangeApi {
  Version version;
  void* unused[4];
  int (*borrow)(void* object, nb::dlpack::dltensor* result);
};

/// Null until the first tensor is met, as this module never imports PyTorch. Never released.
struct {
  nb::handle type;
  nb::handle is_neg;
  nb::handle increment_version;
  const ExchangeApi* exchange = nullptr;
} torch;

bool is_torch(nb::handle value) {
  return torch.type && PyObject_TypeCheck(value.ptr(), (PyTypeObject*)torch.type.ptr());
}

using Code = nb::dlpack::dtype_code;

std::optional<ElementType> element_of(Code code, int64_t bytes) {
  using enum ElementType;
  if (bytes < 1 || bytes > 8 || !std::has_single_bit(static_cast<uint64_t>(bytes))) return {};
  const int width = std::countr_zero(static_cast<uint64_t>(bytes));
  if (code == Code::Int) return std::array{I8, I16, I32, I64}[width];
  if (code == Code::UInt) return std::array{U8, U16, U32, U64}[width];
  if (code == Code::Float && bytes == 2) return F16;
  if (code == Code::Float && bytes == 4) return F32;
  if (code == Code::Float && bytes == 8) return F64;
  if (code == Code::Float8_E4M3FN && bytes == 1) return F8E4M3;
  if (code == Code::Float8_E5M2 && bytes == 1) return F8E5M2;
  if (code == Code::Float8_E8M0FNU && bytes == 1) return F8E8M0;
  if (code == Code::Bfloat && bytes == 2) return BF16;
  if (code == Code::Bool && bytes == 1) return Mask;
  return {};
}

std::optional<Array> from_dlpack(const nb::dlpack::dltensor& tensor, bool is_writable,
                                 nb::handle owner) {
  const auto [code, bits, lanes] = tensor.dtype;
  const auto element = element_of(static_cast<Code>(code), bits / 8);
  const int device = tensor.device.device_type;
  if (!element || lanes != 1 ||
      (device != nb::device::cpu::value && device != nb::device::cuda_host::value)) {
    return {};
  }
  Array array{static_cast<std::byte*>(tensor.data), *element, is_writable,
              std::vector<Array::Axis>(tensor.ndim), nb::borrow(owner)};
  int64_t pitch = 1;
  for (int axis = tensor.ndim; axis-- > 0; pitch *= tensor.shape[axis]) {
    const int64_t stride = tensor.strides != nullptr ? tensor.strides[axis] : pitch;
    array.axes[axis] = {tensor.shape[axis], stride * size_of(*element)};
  }
  if (array.count() == 0) return array;
  // PyTorch has tensors with a shape and no memory.
  if (tensor.data == nullptr) return {};
  array.data += tensor.byte_offset;
  return array;
}

/// The capsule stays unconsumed, so it frees the tensor when it goes.
std::optional<Array> from_capsule(nb::handle capsule) {
  const auto contents = [&](const char* name) {
    return PyCapsule_IsValid(capsule.ptr(), name) != 0 ? PyCapsule_GetPointer(capsule.ptr(), name)
                                                       : nullptr;
  };
  if (const auto* tensor = static_cast<const nb::dlpack::dltensor*>(contents("dltensor"))) {
    return from_dlpack(*tensor, true, capsule);
  }
  const auto* managed = static_cast<const VersionedTensor*>(contents("dltensor_versioned"));
  if (managed == nullptr || managed->version.major != 1) return {};
  // A store to a copy would be lost.
  constexpr uint64_t unwritable = VersionedTensor::read_only | VersionedTensor::copied;
  return from_dlpack(managed->tensor, (managed->flags & unwritable) == 0, capsule);
}

std::optional<Array> from_torch(nb::handle value) {
  if (torch.exchange == nullptr || torch.is_neg(value).is(Py_True)) return {};
  nb::dlpack::dltensor tensor;
  if (torch.exchange->borrow(value.ptr(), &tensor) == 0) return from_dlpack(tensor, true, value);
  PyErr_Clear();
  return {};
}

/// The code for a format of the `struct` module, if that is one number in the host's byte order.
std::optional<Code> code_of(std::string_view format) {
  static_assert(std::endian::native == std::endian::little);
  if (format.find_first_of("@=<") == 0) format.remove_prefix(1);
  if (format.size() != 1) return {};
  if (format.find_first_of("bhilq") == 0) return Code::Int;
  if (format.find_first_of("BHILQ") == 0) return Code::UInt;
  if (format.find_first_of("efd") == 0) return Code::Float;
  return format == "?" ? std::optional(Code::Bool) : std::nullopt;
}

std::optional<Array> from_buffer(nb::handle value) {
  nb::object view = nb::steal(PyMemoryView_FromObject(value.ptr()));
  if (!view.is_valid()) {
    PyErr_Clear();
    return {};
  }
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(view.ptr());
  const auto code = code_of(buffer.format);
  const auto element = code ? element_of(*code, buffer.itemsize) : std::nullopt;
  if (!element || buffer.suboffsets != nullptr) return {};
  std::vector<Array::Axis> axes(buffer.ndim);
  for (int axis = 0; axis < buffer.ndim; ++axis) {
    axes[axis] = {buffer.shape[axis], buffer.strides[axis]};
  }
  return Array{static_cast<std::byte*>(buffer.buf), *element, buffer.readonly == 0, std::move(axes),
               std::move(view)};
}

/// An array's axes, and then one over the bytes of an element.
struct AxesOfBytes {
  const Array& array;

  size_t size() const { return array.axes.size() + 1; }
  Array::Axis operator[](size_t axis) const {
    return axis < array.axes.size() ? array.axes[axis] : Array::Axis{size_of(array.element), 1};
  }
};

}  // namespace

std::optional<Array> Array::of(nb::handle value) {
  if (is_torch(value)) return from_torch(value);
  if (PyObject_CheckBuffer(value.ptr()) != 0) return from_buffer(value);
  return nb::isinstance<Array>(value) ? nb::cast<Array>(value) : from_capsule(value);
}

int64_t Array::count() const {
  int64_t product = 1;
  for (const Axis& axis : axes) product *= axis.size;
  return product;
}

bool Array::is_usable(bool is_flat) const {
  if (count() == 0) return true;
  const int64_t size = size_of(element);
  const auto is_whole = [&](const Axis& axis) { return axis.size == 1 || axis.stride % size == 0; };
  return reinterpret_cast<uintptr_t>(data) % size == 0 &&
         (is_flat ? is_row_major(AxesOfBytes{*this}) : std::ranges::all_of(axes, is_whole));
}

detail::RawView Array::view(const Device& device, bool is_flat) const {
  const int64_t size = size_of(element);
  const size_t rank = is_flat || axes.empty() ? 1 : axes.size();
  std::array<int64_t, detail::RawView::max_rank> sizes{count()};
  std::array<int64_t, detail::RawView::max_rank> strides{1};
  for (size_t axis = 0; !is_flat && axis < axes.size(); ++axis) {
    sizes.at(axis) = axes[axis].size;
    strides.at(axis) = axes[axis].stride / size;
  }
  const auto [buffer, first] = memory(device);
  detail::RawView view = buffer.view(std::span(sizes).first(rank), std::span(strides).first(rank),
                                     first, is_writable, {});
  place(view.allocation, first);
  return view;
}

void Array::place(std::shared_ptr<runtime::Allocation>& allocation, int64_t first) const {
  if (card) allocation = detail::borrow_on_card(*card, data - (first * size_of(element)));
}

std::pair<detail::RawBuffer, int64_t> Array::memory(const Device& device) const {
  const int64_t size = size_of(element);
  int64_t before = 0;
  int64_t after = 0;
  for (const Axis& axis : axes) {
    (axis.stride < 0 ? before : after) += (axis.size - 1) * std::abs(axis.stride / size);
  }
  static int64_t nothing;
  const auto buffer = count() == 0 ? detail::RawBuffer(device, element, 0, &nothing, {})
                                   : detail::RawBuffer(device, element, before + 1 + after,
                                                       data - (before * size), {});
  return {buffer, count() == 0 ? 0 : before};
}

nb::tuple Array::layout() const {
  nb::list shape;
  nb::list strides;
  for (const Axis& axis : axes) {
    shape.append(axis.size);
    strides.append(axis.stride);
  }
  return nb::make_tuple(reinterpret_cast<uintptr_t>(data), nb::tuple(shape), nb::tuple(strides),
                        size_of(element), count() != 0 && may_overlap_itself(AxesOfBytes{*this}));
}

void note_write(nb::handle value) {
  if (is_torch(value)) torch.increment_version(value);
}

void bind_arrays(nb::module_ module) {
  nb::class_<Array>(module, "CardArray")
      .def("__init__", [](Array* self, nb::object owner, int card, nb::handle address, int element,
                          const nb::list& axes) {
        const auto type = static_cast<ElementType>(element);
        auto* data = static_cast<std::byte*>(PyLong_AsVoidPtr(address.ptr()));
        new (self) Array{data, type, true, {}, std::move(owner), card};
        for (const nb::handle axis : axes) {
          self->axes.push_back(
              {nb::cast<int64_t>(axis[0]), nb::cast<int64_t>(axis[1]) * size_of(type)});
        }
      });
  module.def("element_of", [](nb::handle value) -> nb::object {
    const std::optional<Array> array = Array::of(value);
    return array ? nb::object(nb::int_(static_cast<int>(array->element))) : nb::none();
  });
  module.def("meet_torch", [](nb::handle type, nb::handle increment_version) {
    if (torch.type) return;
    torch.is_neg = nb::getattr(type, "is_neg").release();
    torch.increment_version = increment_version.inc_ref();
    torch.type = type.inc_ref();
    // Older releases lack this quick way, and are read through `__dlpack__`.
    const nb::object api = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
    const char* name = "dlpack_exchange_api";
    if (PyCapsule_IsValid(api.ptr(), name) == 0) return;
    const auto* exchange = static_cast<const ExchangeApi*>(PyCapsule_GetPointer(api.ptr(), name));
    if (exchange->version.major == 1 && exchange->borrow != nullptr) torch.exchange = exchange;
  });
}

}  // namespace tw::python
