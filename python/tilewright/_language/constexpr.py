"""Values that are known while a kernel is recorded."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

T_co = TypeVar("T_co", covariant=True)


class ConstExpr(Generic[T_co]):
    """Annotates a parameter, or wraps one argument, for whose value the kernel is compiled.

    Inside the kernel the parameter is the Python object itself.
    """

    def __init__(self, value: T_co | ConstExpr[T_co]) -> None:
        self.value: T_co = self.unwrap(value)

    @staticmethod
    def unwrap(value: object) -> Any:
        """The value itself, whether it is wrapped or not."""
        return value.value if isinstance(value, ConstExpr) else value

    def __repr__(self) -> str:
        return f"ConstExpr({self.value!r})"
