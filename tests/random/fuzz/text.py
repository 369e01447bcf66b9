"""Writes a program as tile IR."""

from .elements import FLOATS, MASK
from .program import Part


def kernel_text(program):
    parameters = [f"{tensor.name}: {tensor_type(tensor)}" for tensor in program.tensors]
    parameters += [f"{scalar.name}: {types([scalar])}" for scalar in program.scalars]
    header = "func.func @kernel(\n    " + ",\n    ".join(parameters) + ") {"
    return "\n".join([header, *region_lines(program.body), "  return", "}", ""])


def launch_text(program):
    """For people: what the kernel's text leaves out."""
    lines = [f"// {program.blocks} blocks"]
    lines += [
        f"// {t.name}: buffer {program.buffers.index(t.buffer)}, offset {t.offset}, "
        f"sizes {t.sizes}, strides {t.strides}"
        for t in program.tensors
    ]
    lines += [f"// {s.name} = {s.element.decode(bits)}" for s, bits in program.scalars.items()]
    return "\n".join(lines)


def names(values):
    return ", ".join(value.name for value in values)


def types(values):
    return ", ".join(
        f"!tile<{'x'.join(map(str, v.shape))}x{v.element.name}>" if v.shape else v.element.name
        for v in values
    )


def tensor_type(tensor):
    if isinstance(tensor, Part):
        return f"!tile.tensor<{'?x' * tensor.rank}{tensor.element.name}>"
    sizes = "x".join(str(size) if tensor.has_fixed_sizes else "?" for size in tensor.sizes)
    strides = f", strides = {list(tensor.strides)}" if tensor.has_fixed_strides else ""
    return f"!tile.tensor<{sizes}x{tensor.element.name}{strides}>"


def region_lines(region):
    lines = []
    for op in region.ops:
        first, *rest = op_lines(op)
        lines += [f"{names(op.results)} = {first}" if op.results else first, *rest]
    if region.yielded:
        lines.append(f"scf.yield {names(region.yielded)} : {types(region.yielded)}")
    return ["  " + line for line in lines]


def op_lines(op):
    results = f" -> ({types(op.results)})" if op.results else ""
    if op.name == "for":
        lower, upper, step, *initial = op.operands
        body = op.attributes["body"]
        index, *carried = body.arguments
        pairs = ", ".join(f"{a.name} = {b.name}" for a, b in zip(carried, initial, strict=True))
        header = f"scf.for {index.name} = {lower.name} to {upper.name} step {step.name}"
        header += f" iter_args({pairs}){results}" if carried else ""
        buffers = op.attributes.get("buffers")
        hint = f" {{tile.buffers = {buffers}}}" if buffers else ""
        return [header + " : i64 {", *region_lines(body), "}" + hint]
    if op.name == "while":
        return while_lines(op)
    if op.name in ("view", "clip"):
        return [part_line(op)]
    if op.name == "if":
        then, otherwise = map(region_lines, op.attributes["branches"])
        header = f"scf.if {names(op.operands)}{results} {{"
        return [header, *then, *(["} else {", *otherwise] if otherwise else []), "}"]
    syntax = access_syntax(op) if "tensor" in op.attributes else value_syntax(op)
    return [f"tile.{op.name} {syntax}".rstrip()]


def while_lines(op):
    test, body = op.attributes["test"], op.attributes["body"]
    carried, kinds = test.arguments, types(op.results)
    pairs = ", ".join(f"{a.name} = {b.name}" for a, b in zip(carried, op.operands, strict=True))
    arguments = ", ".join(f"{a.name}: {types([a])}" for a in body.arguments)
    return [
        f"scf.while ({pairs}) : ({kinds}) -> ({kinds}) {{",
        *region_lines(test)[:-1],
        f"  scf.condition({names(test.yielded)}) {names(carried)} : {kinds}",
        "} do {",
        f"^body({arguments}):",
        *region_lines(body),
        "}",
    ]


def part_line(op):
    source, made = op.attributes["tensor"], op.attributes["made"]
    place = f" ends [{names(op.operands)}]"
    if op.name == "view":
        place = f"[{op.operands[0].name}] sizes [{names(op.operands[1:])}]"
    signature = f"{tensor_type(source)} -> {tensor_type(made)}"
    return f"{made.name} = tile.{op.name} {source.name}{place} : {signature}"


def access_syntax(op):
    tensor = op.attributes["tensor"]
    if op.name == "dim":
        return f"{tensor.name} axis {op.attributes['axis']} : {tensor_type(tensor)}"
    *indices, last = op.operands
    place = f"{op.attributes.get('kind', '')} {tensor.name}[{names(indices)}]".lstrip()
    index_types = {"gather": f", {types(indices)}", "scatter": f", [{types(indices)}]"}
    signature = tensor_type(tensor) + index_types.get(op.name, "")
    if op.results:
        return f"{place} pad {last.name} : {signature} -> {types(op.results)}"
    return f"{place}, {last.name} : {signature}, {types([last])}"


def value_syntax(op):
    operands, get = names(op.operands), op.attributes.get
    conversion = f": {types(op.operands)} -> {types(op.results)}"
    match op.name:
        case "constant":
            element, stored = op.results[0].element, int(get("stored"))
            if element is MASK:
                return "true" if stored else "false"
            return f"{hex(stored) if element in FLOATS else stored} : {element.name}"
        case "block_idx" | "block_num" | "barrier":
            return ""
        case "cmp":
            return f"{get('predicate')} {operands} : {types(op.operands[:1])}"
        case "cast" | "bitcast" | "broadcast" | "reshape":
            return f"{operands} {get('rounding') or ''}".rstrip() + f" {conversion}"
        case "iota":
            return f"axis {get('axis')} : {types(op.results)}"
        case "transpose":
            return f"{operands} {list(get('order'))} {conversion}"
        case "slice":
            source, *offsets = op.operands
            return f"{source.name}[{names(offsets)}] : {types([source])} -> {types(op.results)}"
        case "concat":
            return f"{operands} axis {get('axis')} {conversion}"
        case "take":
            return f"{op.operands[0].name}[{op.operands[1].name}] {conversion}"
        case "item":
            return f"{operands} : {types(op.operands)}"
        case "reduce" | "arg_reduce":
            return f"{get('kind')} {operands} axis {get('axis')} {conversion}"
        case "sort":
            direction = " descending" if get("descending") else ""
            return f"{operands} axis {get('axis')}{direction} : {types(op.operands)}"
        case "matmul":
            return f"{operands} : {types(op.operands[:2])} -> {types(op.results)}"
        case "print":
            return f'"{get("format")}", {operands} : {types(op.operands)}'
        case "assert":
            return f'{operands}, "{get("message")}"'
    return f"{operands} : {types(op.results)}"
