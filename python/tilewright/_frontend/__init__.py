"""Records a Python function as a kernel, by walking its syntax tree.

What involves no run-time value is evaluated as ordinary Python. The rest goes through
`_language` to the library's builder, which has the rules for types and shapes.
"""

from .errors import CodegenError, UnsupportedSyntaxError
from .function import KernelFunction
from .kernel import Kind, record

__all__ = ["CodegenError", "KernelFunction", "Kind", "UnsupportedSyntaxError", "record"]
