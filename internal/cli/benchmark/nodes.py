# Only plain data passes between the tests and the code, so linked lists and trees travel as a table of their nodes.
import typing as _gate_typing

_GateValue = _gate_typing.Any
_GATE_LINKS = {"ListNode": ("next",), "TreeNode": ("left", "right")}


def _gate_pack(value: _GateValue) -> _GateValue:
    """Number the nodes, so that shared ones and cycles survive and a long list needs no recursion."""
    nodes: list[_GateValue] = []
    numbers: dict[int, int] = {}

    def kind_of(item: _GateValue) -> str:
        return "".join([kind for kind, links in _GATE_LINKS.items() if hasattr(item, "val") and hasattr(item, links[0])][-1:])

    def plain(item: _GateValue) -> _GateValue:
        if isinstance(item, list):
            return [plain(part) for part in item]
        if isinstance(item, tuple):
            return tuple(plain(part) for part in item)
        if isinstance(item, dict):
            return {"items": [(key, plain(part)) for key, part in item.items()]}
        if not kind_of(item):
            return item
        if id(item) not in numbers:
            numbers[id(item)] = len(nodes)
            nodes.append(item)
        return {"node": numbers[id(item)]}

    top, table = plain(value), []
    for node in nodes:  # it grows as links are followed
        kind = kind_of(node)
        table.append([kind, node.val, [plain(getattr(node, link)) for link in _GATE_LINKS[kind]]])
    return [top, table]


def _gate_unpack(packed: _GateValue, names: _GateValue) -> _GateValue:
    top, table = packed
    classes = {kind: names.get(kind) for kind in _GATE_LINKS}
    nodes = [classes[kind](val) for kind, val, _ in table]

    def rich(item: _GateValue) -> _GateValue:
        if isinstance(item, list):
            return [rich(part) for part in item]
        if isinstance(item, tuple):
            return tuple(rich(part) for part in item)
        if isinstance(item, dict):
            return nodes[item["node"]] if "node" in item else {key: rich(part) for key, part in item["items"]}
        return item

    for node, (kind, _, targets) in zip(nodes, table, strict=True):
        for link, target in zip(_GATE_LINKS[kind], targets, strict=True):
            setattr(node, link, rich(target))
    return rich(top)


def _gate_serve(method: _GateValue, packed: _GateValue, names: _GateValue) -> _GateValue:
    args, kwargs = _gate_unpack(packed, names)
    return _gate_pack(method(*args, **kwargs))


def _gate_caller(remote: _GateValue, names: _GateValue) -> _GateValue:
    return lambda *args, **kwargs: _gate_unpack(remote(_gate_pack([args, kwargs])), names)
