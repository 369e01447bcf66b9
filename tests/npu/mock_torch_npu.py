"""As much of torch_npu as Tilewright uses, on the real PyTorch and the stand-in ACL library.

Work on its tensors is put off until a stream is synchronised, so whoever overtakes it always fails.
"""

import ctypes
import os
import sys
from types import SimpleNamespace

import torch
from torch.overrides import TorchFunctionMode
from torch.utils.backend_registration import (
    _DummyBackendModule,
    _setup_privateuseone_for_python_backend,
)

acl = ctypes.CDLL(os.environ["ASCEND_HOME_PATH"] + "/lib64/libacl_rt.so")
TO_CARD, TO_HOST, ND = 1, 2, 2
aten = torch.ops.aten


class Stream:
    npu_stream = 0

    def __init__(self):
        self.work = []

    def synchronize(self):
        while self.work:
            self.work.pop(0)()


streams = [Stream(), Stream()]


class Memory:
    def __init__(self, card, count, dtype):
        self.card, self.count, self.dtype = card, count, dtype
        self.bytes = ctypes.c_size_t(max(count, 1) * dtype.itemsize)
        self.address = ctypes.c_void_p()
        assert acl.aclrtSetDevice(card) == 0
        assert acl.aclrtMalloc(ctypes.byref(self.address), self.bytes, 0) == 0

    def __del__(self):
        acl.aclrtFree(self.address)

    def read(self):
        flat = torch.empty(max(self.count, 1), dtype=self.dtype)
        host = ctypes.c_void_p(flat.data_ptr())
        assert acl.aclrtMemcpy(host, self.bytes, self.address, self.bytes, TO_HOST) == 0
        return flat

    def write(self, flat):
        host = ctypes.c_void_p(flat.data_ptr())
        assert acl.aclrtMemcpy(self.address, self.bytes, host, self.bytes, TO_CARD) == 0


class Tensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    format = ND

    def __new__(cls, memory, like):
        self = cls._make_wrapper_subclass(
            cls,
            like.shape,
            like.stride(),
            like.storage_offset(),
            dtype=like.dtype,
            device=f"npu:{memory.card}",
        )
        self.memory = memory
        return self

    def data_ptr(self):
        return self.memory.address.value + self.storage_offset() * self.dtype.itemsize

    def within(self, flat):
        return flat.as_strided(self.shape, self.stride(), self.storage_offset())

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        self, *others = args
        stream = streams[self.memory.card]
        if operation.is_view:
            flat = torch.empty(self.memory.count, dtype=self.dtype)
            return Tensor(self.memory, operation(self.within(flat), *others))
        if operation is aten._to_copy.default:
            stream.synchronize()
            return self.within(self.memory.read()).clone()
        if operation is aten.clone.default:
            return empty(self.shape, self.dtype, self.memory.card).copy_(self)

        def run_in_place():
            flat = self.memory.read()
            on_host = [x.within(x.memory.read()) if isinstance(x, Tensor) else x for x in others]
            operation(self.within(flat), *on_host)
            self.memory.write(flat)

        stream.work.append(run_in_place)
        return self


def empty(shape, dtype, card):
    like = torch.empty(shape, dtype=dtype)
    return Tensor(Memory(card, like.numel(), dtype), like)


def to_card(tensor, card=0):
    return empty(tensor.shape, tensor.dtype, card).copy_(tensor)


class Factories(TorchFunctionMode):
    """Within it, `torch.empty` makes tensors on a card."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        device = (kwargs or {}).get("device")
        if function is torch.empty and device is not None and device.type == "npu":
            shape = args if isinstance(args[0], int) else args[0]
            return empty(shape, kwargs["dtype"], device.index)
        return function(*args, **kwargs or {})


class Backend(_DummyBackendModule):
    """`torch.npu`."""

    def current_stream(self, device):
        return streams[device.index]

    def synchronize(self):
        streams[0].synchronize()


_setup_privateuseone_for_python_backend("npu", Backend())
sys.modules["torch_npu"] = SimpleNamespace(get_npu_format=lambda tensor: tensor.format)
