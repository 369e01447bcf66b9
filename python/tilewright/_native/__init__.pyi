from . import record as record

version: str

def error_text(message: str, file: bytes, line: int, column: int, /) -> str: ...

class Kernel:
    @property
    def name(self) -> str: ...
