"""`@jit`: a Python function as a kernel, recorded once for each set of types and constants."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, overload

from . import _native
from ._errors import UsageError, user_facing
from ._frontend import KernelFunction, Kind, record
from ._guards import Guards
from ._language.dtypes import BY_ELEMENT, float32, float64
from ._launch import Described, Launchable, Plan

# A constant that is a new object on every launch must not fill the memory.
MAX_VARIANTS = 1024


@dataclasses.dataclass(frozen=True)
class CompileOptions:
    """The keywords of `jit`. A launch may override them."""

    debug: bool = False
    """Keeps the kernel's prints and assertions."""
    always_compile: bool = False
    """Records the kernel anew for every launch."""
    cv_ratio: int = 1
    """The vector cores for each cube core: 1 or 2."""
    custom_builtins: Mapping[str, object] | None = None
    """Further names for the kernel."""

    # These steer only AscTile's own compiler, and change nothing here.
    auto_sync: object = True
    auto_sync_log: object = ""
    bisheng_options: object = None
    capture_exceptions: object = True
    insert_sync: object = True
    ir_multithreading: object = True
    kernel_type: object = None
    matmul_cube_only: object = False
    opt_level: object = 3
    print_ir_before_all: object = False
    reuse_alloc: object = 0
    run_passes: object = True
    static_alloc: object = None
    strip_loc: object = False
    verify_sync: object = False
    vf_fusion: object = 0
    vf_vec_len: object = None

    def __post_init__(self) -> None:
        if self.cv_ratio not in (1, 2):
            raise UsageError(f"expected a cv_ratio of 1 or 2, got {self.cv_ratio!r}")


OPTIONS = frozenset(CompileOptions.__dataclass_fields__)


class JitFunction(KernelFunction, Launchable):
    """A kernel, or a helper that kernels call."""

    def __init__(self, fn: Callable[..., Any], options: CompileOptions) -> None:
        super().__init__(fn)
        functools.update_wrapper(self, self.fn, updated=())
        self._options = options
        parameters = self._signature.parameters
        if clashes := sorted(OPTIONS & parameters.keys()):
            raise UsageError(
                f"{self.__name__}: the parameter names {', '.join(clashes)} conflict with options"
                " of jit; rename them"
            )
        roles = (
            "c" if name in self._constexprs else "t" if name in self._tensors else "o"
            for name in parameters
        )
        kinds = [parameter.kind for parameter in parameters.values()]
        self._is_variadic = bool(
            {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}.intersection(kinds)
        )
        self._plan = Plan(
            "".join(roles).encode(),
            -1 if self._is_variadic else len(kinds) - kinds.count(inspect.Parameter.KEYWORD_ONLY),
            tuple(parameters),
            {name: p.default for name, p in parameters.items() if p.default is not p.empty},
            {},
        )

    def __repr__(self) -> str:
        return f"<jit function {self.fn.__qualname__}>"

    def __reduce__(self) -> str:
        return self.fn.__qualname__

    def _wants_array(self, index: int) -> bool:
        name = self._plan.names[index]
        return name in self._tensors or name in self._pointers

    def _bind(
        self, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> tuple[Sequence[object], object]:
        if self._is_variadic:
            raise UsageError(f"{self.__name__}: a kernel takes no *args or **kwargs; name each")
        try:
            bound = self._signature.bind(*args, **{k: kwargs[k] for k in kwargs.keys() - OPTIONS})
        except TypeError as error:
            raise UsageError(f"{self.__name__}: {error}") from None
        bound.apply_defaults()
        overrides = {name: kwargs[name] for name in sorted(kwargs.keys() & OPTIONS)}
        return list(bound.arguments.values()), overrides or None

    def _specialise(
        self, key: bytes, arguments: list[Described], options: Any, named: list[object]
    ) -> _native.Kernel:
        chosen = dataclasses.replace(self._options, **options) if options else self._options
        arguments = _narrow_floats(arguments)
        kernel = record(
            self,
            {
                name: self._typed(index, *arguments[index])
                for index, name in enumerate(self._plan.names)
            },
            debug=chosen.debug,
            cv_ratio=chosen.cv_ratio,
            custom_builtins=chosen.custom_builtins,
        )
        if not chosen.always_compile:
            variants = self._plan.variants
            for oldest in list(variants)[: -MAX_VARIANTS + 1]:
                variants.pop(oldest, None)
            # The guards also keep `named` alive.
            variants[key] = kernel, Guards([self, chosen.custom_builtins, *named]).hold
        return kernel

    def _typed(self, index: int, value: Any, element: int | None, rank: int) -> object:
        """What the front end gets for an argument: a Kind, or the constant itself."""
        name = self._plan.names[index]

        def refuse(expected: str, got: str) -> UsageError:
            return UsageError(f"{self._label(index)}: expected {expected}, got {got}")

        if element is None:
            wanted = self._constexprs.get(name)
            if wanted is not None and not _is_instance(value, wanted):
                kinds = wanted if isinstance(wanted, tuple) else [wanted]
                expected = " or ".join(kind.__name__ for kind in kinds)
                raise refuse(expected, f"the {type(value).__name__} {value!r}")
            return value
        dtype = BY_ELEMENT[element]
        if rank == 0:
            if self._wants_array(index):
                raise refuse("an array", f"the number {value}")
            return Kind("scalar", dtype, weak=isinstance(value, int) and type(value) is not bool)
        if self._tensors.get(name) not in (None, dtype):
            raise refuse(f"a tensor of {self._tensors[name]}", f"one of {dtype}")
        return Kind("tensor" if name in self._tensors else "pointer", dtype, rank)


def _narrow_floats(arguments: list[Described]) -> list[Described]:
    """A float64 number counts as float32, which every device has, unless an array is float64."""
    if any(element == float64._element and rank > 0 for _, element, rank in arguments):
        return arguments
    return [
        (value, float32._element if element == float64._element else element, rank)
        for value, element, rank in arguments
    ]


def _is_instance(value: object, wanted: Any) -> bool:
    """As a type checker has it, for which an int is a float."""
    return isinstance(value, wanted) or (isinstance(value, int) and issubclass(float, wanted))


@overload
def jit(fn: Callable[..., Any], /, **options: Any) -> JitFunction: ...
@overload
def jit(**options: Any) -> Callable[[Callable[..., Any]], JitFunction]: ...
@user_facing
def jit(fn: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Makes a function a kernel, to be launched as `kernel[blocks](...)`, or a kernel's helper.

    `CompileOptions` lists the options.
    """
    if unknown := sorted(options.keys() - OPTIONS):
        known = ", ".join(sorted(OPTIONS))
        raise UsageError(f"jit: unknown option {', '.join(unknown)}; expected any of {known}")
    chosen = CompileOptions(**options)
    if fn is None:
        return functools.partial(jit, **options)
    return JitFunction(fn, chosen)
