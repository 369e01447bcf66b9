"""Interprets a program, one operation after another."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from . import arithmetic
from .elements import I64, MASK


def part_of(tensor, name, numbers):
    if name == "clip":
        ends = zip(tensor.sizes, numbers, strict=True)
        return replace(tensor, sizes=tuple(min(size, max(end, 0)) for size, end in ends))
    (length,), (stride,), (offset, *sizes) = tensor.sizes, tensor.strides, numbers
    assert min(numbers) >= 0 and offset + math.prod(sizes) <= length
    strides = tuple(stride * math.prod(sizes[axis + 1 :]) for axis in range(len(sizes)))
    start = tensor.offset + offset * stride
    return replace(tensor, sizes=tuple(sizes), strides=strides, offset=start)


class Reference:
    """What a launch leaves in each buffer, what it prints, and how often each operation ran."""

    def __init__(self, program):
        self.memory = {buffer: buffer.data.copy() for buffer in program.buffers}
        self.printed = ""
        self.executed = Counter()
        self._blocks = program.blocks
        running = [
            self._run(program.body, dict(program.scalars), block) for block in range(program.blocks)
        ]
        while running:
            running = [block for block in running if next(block, None)]

    def _run(self, region, values, block):
        """A generator that pauses at each barrier, and returns what the region yields."""
        for op in region.ops:
            operands = [values[operand] for operand in op.operands]
            self.executed[op.name, None] += 1
            self.executed.update((op.name, v.element) for v in (op.operands or op.results)[-1:])
            if op.name == "barrier":
                yield True
                results = []
            elif op.name == "for":
                lower, upper, step, *results = operands
                body = op.attributes["body"]
                for index in range(int(lower), int(upper), int(step)):
                    values.update(zip(body.arguments, [I64.encode(index), *results], strict=True))
                    results = yield from self._run(body, values, block)
            elif op.name == "while":
                test, body, results = op.attributes["test"], op.attributes["body"], operands
                while True:
                    values.update(zip(test.arguments, results, strict=True))
                    if not (yield from self._run(test, values, block))[0]:
                        break
                    values.update(zip(body.arguments, results, strict=True))
                    results = yield from self._run(body, values, block)
            elif op.name == "if":
                branch = op.attributes["branches"][0 if operands[0] else 1]
                results = yield from self._run(branch, values, block)
            elif tensor := op.attributes.get("tensor"):
                tensor, results = values.get(tensor, tensor), []
                if made := op.attributes.get("made"):
                    values[made] = part_of(tensor, op.name, [int(n) for n in operands])
                else:
                    results = self._access(op, tensor, operands)
            else:
                results = self._compute(op, operands, block)
            for result, stored in zip(op.results, results, strict=True):
                stored = np.asarray(stored)
                assert (stored.shape, stored.dtype) == (result.shape, result.element.storage), op
                values[result] = stored
        return [values[value] for value in region.yielded]

    def _access(self, op, tensor, operands):
        if op.name == "dim":
            return [I64.encode(tensor.sizes[op.attributes["axis"]])]

        *indices, last = operands
        shape = op.results[0].shape if op.results else last.shape
        # No size comes near this limit, and nothing below it overflows.
        indices = [np.clip(index.astype(float), -(2**40), 2**40).astype(int) for index in indices]
        if shape and op.name not in ("gather", "scatter"):
            indices = [a + b for a, b in zip(indices, np.indices(shape), strict=True)]
        inside, addresses = np.full(shape, True), np.full(shape, tensor.offset)
        for index, size, stride in zip(indices, tensor.sizes, tensor.strides, strict=True):
            inside &= (index >= 0) & (index < size)
            addresses += index * stride
        addresses = addresses[inside]

        memory = self.memory[tensor.buffer]
        if op.results:
            tile = np.full(shape, last)
            tile[inside] = memory[addresses]
            return [tile]
        lanes = last[inside]
        if op.name == "atomic":
            kind = op.attributes["kind"]
            lanes = arithmetic.elementwise(kind, tensor.element, memory[addresses], lanes)
        latest = dict(zip(addresses.tolist(), lanes, strict=True))
        memory[list(latest)] = list(latest.values())
        return []

    def _compute(self, op, operands, block):
        get = op.attributes.get
        first, source = (operands[0], op.operands[0].element) if operands else (None, None)
        if op.name == "assert":
            assert first, get("message")
            return []
        if op.name == "print":
            self.printed += get("format").format(*(x.tolist() for x in operands)) + "\n"
            return []

        element, shape = op.results[0].element, op.results[0].shape
        match op.name:
            case "constant":
                return [get("stored")]
            case "block_idx":
                return [I64.encode(block)]
            case "block_num":
                return [I64.encode(self._blocks)]
            case "iota":
                return [element.encode(np.indices(shape)[get("axis")])]
            case "splat" | "broadcast":
                return [np.broadcast_to(first, shape)]
            case "reshape" | "item":
                return [first.reshape(shape)]
            case "transpose":
                return [first.transpose(get("order"))]
            case "slice":
                axes = zip(operands[1:], first.shape, shape, strict=True)
                parts = [(min(max(int(at), 0), whole - part), part) for at, whole, part in axes]
                return [first[tuple(slice(start, start + part) for start, part in parts)]]
            case "take":
                return [np.take(*operands, mode="clip")]
            case "concat":
                return [np.concatenate(operands, get("axis"))]
            case "select":
                return [np.where(*operands)]
            case "cmp":
                predicate = arithmetic.PREDICATES[get("predicate")]
                return [MASK.encode(predicate(*map(source.decode, operands)))]
            case "cast":
                return [arithmetic.cast(first, source, element, get("rounding"))]
            case "bitcast":
                return [first.view(element.storage)]
            case "reduce":
                return [arithmetic.reduce(first, source, get("kind"), get("axis"))]
            case "arg_reduce":
                return [arithmetic.arg_reduce(first, source, get("kind"), get("axis"))]
            case "sort":
                return arithmetic.sort(first, source, get("axis"), get("descending"))
            case "matmul":
                return [arithmetic.matmul(*operands, source, element)]
        return [arithmetic.elementwise(op.name, element, *operands)]
