"""Put a checkpoint before each top-level statement of Python code, and say what each one uses."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass

CHECKPOINT, DISPLAY = "__pyboot_checkpoint__", "__pyboot_display__"
_CHANGING = {"append", "extend", "insert", "update", "pop", "sort", "fill", "shuffle", "reverse"}
_CHANGING |= {"setdefault", "remove", "put", "resize", "fill_diagonal", "inplace", "out"}


@dataclass
class Statement:
    lines: tuple[int, int]
    reads: set[str]
    written_into: set[str]  # as `x` is by ``x[0] = 1`` and ``x.append(1)``
    counters: set[str]
    may_change_in_place: bool
    node: ast.stmt | ast.expr


def with_checkpoints(tree: ast.Module, shown: Collection[int]) -> list[Statement]:
    """Edit `tree`. The bodies of ``if`` and of a function such as ``main()`` count as top level."""
    statements: list[Statement] = []
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    uses = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]

    def watched(body: list[ast.stmt]) -> list[ast.stmt]:
        edited: list[ast.stmt] = []
        for node in body:
            is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if not is_text and getattr(node, "module", None) != "__future__":
                called = _bare_call(node)
                is_main = called in functions and uses.count(called) == 1
                opens = is_main or isinstance(node, ast.If)
                checkpoint = ast.parse(f"{CHECKPOINT}({len(statements)})").body[0]
                statements.append(_describe(node.test if isinstance(node, ast.If) else node, opens))
                edited.append(_placed(checkpoint, node))
                if isinstance(node, ast.If):
                    node.body, node.orelse = watched(node.body), watched(node.orelse)
                elif is_main:
                    functions[called].body = watched(functions[called].body)
            edited.append(node)
        return edited

    displayed = _last_of_cells(tree.body, shown)
    tree.body = watched(tree.body)
    for node in displayed:
        name = ast.copy_location(ast.Name(DISPLAY, ast.Load()), node)
        node.value = ast.copy_location(ast.Call(name, [node.value], []), node)
    return statements


def _placed(new: ast.stmt, old: ast.stmt) -> ast.stmt:
    for node in ast.walk(new):
        ast.copy_location(node, old)
    return new


def _bare_call(node: ast.stmt) -> str:
    match node:
        case ast.Expr(ast.Call(ast.Name(name), [], [])):
            return name
    return ""


def _last_of_cells(body: list[ast.stmt], ends: Collection[int]) -> list[ast.Expr]:
    following = [node.lineno for node in body[1:]] + [max(ends, default=0) + 1]
    return [
        node
        for node, after in zip(body, following, strict=False)
        if isinstance(node, ast.Expr) and any(node.lineno <= end < after for end in ends)
    ]


def _describe(statement: ast.stmt | ast.expr, is_opening: bool) -> Statement:
    nodes = [] if is_opening else list(ast.walk(statement))
    targets, counters, local, in_place = [], set(), set(), False
    for node in nodes:
        match node:
            case ast.Subscript(value, ctx=ast.Store()) | ast.Attribute(value, ctx=ast.Store()):
                targets.append(value)
            case ast.Call(ast.Attribute(value, method)) if method in _CHANGING:
                targets.append(value)
            case ast.AugAssign() | ast.keyword(arg="inplace" | "out"):
                in_place = True
            case ast.For(target):
                counters |= {name.id for name in ast.walk(target) if isinstance(name, ast.Name)}
            case ast.Name(name, ast.Store()) if isinstance(statement, ast.FunctionDef):
                local.add(name)
            case ast.arg(name) if isinstance(statement, ast.FunctionDef):
                local.add(name)
    reads = {name for node in nodes if node not in targets for name in _names_read(node)}
    written_into = {target.id for target in targets if isinstance(target, ast.Name)}
    lines = statement.lineno, statement.end_lineno or statement.lineno
    in_place |= bool(targets)
    return Statement(lines, reads - local, written_into - local, counters, in_place, statement)


def names_affected(statement: Statement, lines: Collection[int]) -> set[str]:
    """The names that these lines of a statement assign, and those that it computes from them."""
    affected: set[str] = set()
    inner = [node for node in ast.walk(statement.node) if isinstance(node, ast.stmt)]
    while True:
        count = len(affected)
        for node in inner:
            # What a block does depends on its first line, such as the test of an ``if``.
            head = _describe(getattr(node, "test", None) or getattr(node, "iter", node), False)
            if head.reads & affected or any(head.lines[0] <= x <= head.lines[1] for x in lines):
                affected |= _describe(node, False).written_into | _names_assigned(node)
        if len(affected) == count:
            return affected


def _names_assigned(statement: ast.stmt) -> set[str]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _names_read(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
            return [name]
        case ast.Constant(str(formula)) if "~" in formula:
            return re.findall(r"\w+", formula)
    return []
