"""A traced map from arrays to like arrays, as one compiled function that repeats it.

Operations on equally many rows share a loop, so that what passes between them stays in registers.
Numbers and sizes are arguments, so one compilation serves any step size, dimension and count.
"""

import hashlib
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from mld.arrays import kernel
from mld.fusion.trace import Node, TooLong

MOST_NODES, MOST_STAGES = 600, 100
"""A longer formula, such as a Python loop over many coordinates, would be slow to compile."""

Repeater = Callable[..., tuple[Any, ...]]


def repeater(inputs: list[Node], outputs: list[Node], effects: list[Node]) -> Repeater:
    """A function of a count and the inputs, with every cloud as a matrix.

    Each pass puts the outputs in place of the first inputs, and those are returned at the end. The
    `effects` are computed even if no output needs them.
    """
    _share(list(_in_order([*outputs, *effects], {})))
    nodes = list(_in_order([*inputs, *outputs, *effects], {}))
    names, stages = {node: f"v{k}" for k, node in enumerate(nodes)}, _stages(nodes)
    if len(nodes) > MOST_NODES or len(stages) > MOST_STAGES:
        raise TooLong
    stored = {*outputs, *(x for stage in stages for x in _needs(stage))}
    constants = {names[node]: node.value for node in nodes if node.kind == "constant"}
    constants["chains"] = outputs[0].value.shape[-1]
    body: list[str] = []
    for stage in stages:
        if rows := _loop_rows(stage[0]):
            constants[size := f"rows_{len(body)}"] = rows
            body += _loop(stage, size, names, stored)
        else:
            body += [f"{names[n]} = {n.form.format(*map(names.get, n.operands))}" for n in stage]
    old, new = (
        "".join(f"{names[n]}, " for n in some) for some in (inputs[: len(outputs)], outputs)
    )
    lines = [
        f"({', '.join([*constants, 'count', *(names[node] for node in inputs)])}):",
        "    for _ in range(count):",
        *(f"        {line}" for line in [*body, f"{old}= {new}"]),
        f"    return {old}",
    ]
    kernels = tuple(dict.fromkeys(node.kernel for node in nodes if node.kernel))
    return partial(_compile("\n".join(lines), kernels), *constants.values())


def _in_order(nodes: Sequence[Node], seen: dict[Node, None]) -> dict[Node, None]:
    """The nodes and all that they need, each after its operands."""
    for node in nodes:
        if node not in seen:
            _in_order(node.operands, seen)[node] = None
    return seen


def _share(nodes: list[Node]) -> None:
    """Where a kernel is called or a total taken twice on equal values, let the first serve both.

    A potential and its gradient often begin alike. Cheaper operations are left as they are, or
    constants that happen to be equal would each make another source to compile.
    """
    first: dict[object, Node] = {}
    same: dict[Node, Node] = {}
    for node in nodes:
        node.operands = [same[x] if x.kernel or x.kind == "total" else x for x in node.operands]
        if node.kind == "constant":
            key: object = node.value.dtype, node.value.shape, node.value.tobytes()
        else:
            key = (
                node.form or node,
                node.kernel,
                np.shape(node.value),
                *map(same.get, node.operands),
            )
        same[node] = first.setdefault(key, node)


def _loop_rows(node: Node) -> int:
    """The rows of the loop that computes a node: 0 if none does."""
    return node.operands[0].rows if node.kind == "total" else node.rows * (node.kind == "each")


def _stages(nodes: list[Node]) -> list[list[Node]]:
    """Loops and calls, in order. Each operation is put off so that it can join its user's loop."""
    lead: dict[Node, int] = defaultdict(int)  # the stages that must follow a node's own
    for node in reversed(nodes):
        for operand in node.operands:
            lead[operand] = max(lead[operand], lead[node] + (not _joins(operand, node)))
    stages = defaultdict(list)
    for node in sorted((node for node in nodes if node.form), key=lambda node: -lead[node]):
        stages[lead[node], _loop_rows(node)].append(node)
    return list(stages.values())


def _joins(operand: Node, user: Node) -> bool:
    """An exp, log or tanh shares its loop with at most the one operation before it.

    A processor overlaps the passes of a short loop, and stalls in a long chain of operations.
    """
    if operand.kernel or (user.kernel and any(x.kind == "each" for x in operand.operands)):
        return False
    return operand.kind == "each" and operand.rows == _loop_rows(user)


def _needs(stage: list[Node]) -> list[Node]:
    """What a stage reads from outside itself."""
    return list(dict.fromkeys(x for node in stage for x in node.operands if x not in stage))


def _loop(stage: list[Node], size: str, names: dict[Node, str], stored: set[Node]) -> Iterator[str]:
    """The entry of the array v in row i and chain j is called v_."""
    outer, inner, flat = [], [], _flat(stage)
    for node in _needs(stage):
        v, i = names[node], "i" if node.rows > 1 else "0"
        if np.ndim(node.value) == 0:
            yield f"{v}_ = {v}"
        elif flat:
            outer.append(f"{v}_flat = {v}.ravel()")
            inner.append(f"{v}_ = {v}_flat[j]")
        elif _column(node):
            outer.append(f"{v}_ = {v}[{i}, 0]")
        else:
            inner.append(f"{v}_ = {v}[{i}, j]")
    for node in stage:
        v, entries = names[node], [f"{names[operand]}_" for operand in node.operands]
        if node.kind == "total":
            yield f"{v} = np.full((1, chains), {entries[1]})"
            inner.append(f"{v}[0, j] = {node.form.format(f'{v}[0, j]', entries[0])}")
        else:
            inner.append(f"{v}_ = {node.form.format(*entries)}")
        if node.kind == "each" and node in stored:
            yield f"{v} = np.empty(({size}, chains), np.{node.value.dtype})"
            outer += [f"{v}_flat = {v}.ravel()"] if flat else []
            inner.append(f"{v}_flat[j] = {v}_" if flat else f"{v}[i, j] = {v}_")
    if flat:
        yield from _nested(outer, f"for j in range({size} * chains):", inner)
    else:
        row = _nested(outer, "for j in range(chains):", inner)
        yield from _nested([], f"for i in range({size}):", row)


def _nested(before: list[str], header: str, body: list[str]) -> list[str]:
    return [*before, header, *(f"    {line}" for line in body)]


def _column(node: Node) -> bool:
    return node.kind == "constant" and node.value.shape[1] == 1


def _flat(stage: list[Node]) -> bool:
    """Whether all rows are treated alike, so that one long loop serves however few the chains."""
    arrays = (node for node in _needs(stage) if np.ndim(node.value))
    whole = all(node.rows == _loop_rows(stage[0]) and not _column(node) for node in arrays)
    return whole and all(node.kind == "each" for node in stage)


@cache
def _compile(source: str, kernels: tuple[Any, ...]) -> Repeater:
    # Numba's cache knows a function by its name, and watches only the file that it claims to be in.
    used = kernel, *map(inspect.unwrap, kernels)
    files = (Path(inspect.getfile(function)).read_bytes() for function in used)
    name = "repeat_" + hashlib.sha256(b"".join([source.encode(), *files])).hexdigest()[:16]
    scope: dict[str, Any] = {function.__name__: function for function in kernels}
    scope |= {"__name__": __name__, "np": np}
    exec(compile(f"def {name}{source}", __file__, "exec"), scope)
    # Each operation rounds as NumPy's does: r² - x² must be 0 on a wall, and not just below it.
    return kernel(scope[name], contract=False)
