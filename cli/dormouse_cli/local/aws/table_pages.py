"""Keeps moto's items in key order, so that reading a page takes no longer as a table grows."""

import bisect
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from moto.dynamodb.models.dynamo_type import DynamoType, Item

Position = tuple[Any, Any]
"""An item's place in an order: its value of the sort key, then that of the table's own sort key."""


class Order:
    """The items of a partition that have one sort key, sorted by it."""

    def __init__(self, sort_key: str, kind: str, partition: "Partition") -> None:
        self._sort_key, self._kind = sort_key, kind
        places = ((key, self._position_of(item)) for key, item in partition.items())
        self._keys = {position: key for key, position in places if position}
        self._position_by_key = {key: position for position, key in self._keys.items()}
        self.positions = sorted(self._keys)
        self._partition = partition

    def item(self, index: int) -> Any:
        return self._partition[self._keys[self.positions[index]]]

    def update(self, key: Any) -> None:
        """Moves, adds or removes the item with this key, to match what the partition now holds."""
        if old := self._position_by_key.pop(key, None):
            del self.positions[bisect.bisect_left(self.positions, old)], self._keys[old]
        if key in self._partition and (new := self._position_of(self._partition[key])):
            bisect.insort(self.positions, new)
            self._keys[new], self._position_by_key[key] = key, new

    def _position_of(self, item: Any) -> Position | None:
        if (typed := item.attrs.get(self._sort_key)) is None:
            return None
        if typed.type != self._kind:
            raise ValueError(f"{self._sort_key} is not of the type {self._kind}")
        return plain(typed), plain(item.range_key)


class Partition(dict[Any, Any]):
    """moto's dictionary of one partition's items, which also maintains each order that was asked for."""

    def __init__(self) -> None:
        self._orders: dict[str, Order] = {}

    def order(self, sort_key: str, kind: str) -> Order:
        """Raises `ValueError` unless every value of the key is a string or a whole number, as `kind` says."""
        if sort_key not in self._orders:
            self._orders[sort_key] = Order(sort_key, kind, self)
        return self._orders[sort_key]

    def __setitem__(self, key: Any, item: Any) -> None:
        super().__setitem__(key, item)
        self.note_change(key)

    def pop(self, key: Any, *default: Any) -> Any:
        item = super().pop(key, *default)
        self.note_change(key)
        return item

    def note_change(self, key: Any) -> None:
        """Updates the orders for one item. Call it after moto has changed that item in place."""
        try:
            for order in self._orders.values():
                order.update(key)
        except (ValueError, ArithmeticError):
            self._orders.clear()


def partitions(table: Any) -> defaultdict[Any, Any]:
    """Returns a table's partitions, having made each a `Partition`. Without a sort key, each is just its item."""
    if table.range_key_attr and table.items.default_factory is not Partition:
        plain_ones, table.items = table.items, defaultdict(Partition)
        for key, items in plain_ones.items():
            table.items[key].update(items)
    found: defaultdict[Any, Any] = table.items
    return found


def insert(table: Any, attributes: dict[str, Any]) -> None:
    """Stores an item that is known to be valid. moto's own way measures the whole item again for each attribute."""
    typed = {sys.intern(name): DynamoType(value) for name, value in attributes.items()}
    sort_key = DynamoType(attributes[table.range_key_attr]) if table.range_key_attr else None
    item = Item(DynamoType(attributes[table.hash_key_attr]), sort_key, {})
    dict.update(item.attrs, typed)
    if sort_key:
        table.items[item.hash_key][sort_key] = item
    else:
        table.items[item.hash_key] = item


def scanned(table: Any, after: dict[str, Any] | None) -> Iterator[Any]:
    """Yields a table's items in the order of a scan, from the one that follows the key `after`."""
    start = plain(DynamoType(after[table.hash_key_attr])) if after else None
    everything = partitions(table)
    for key in sorted((key for key in everything if start is None or plain(key) >= start), key=plain):
        is_begun = plain(key) == start
        if table.range_key_attr:
            order, first = everything[key].order(table.range_key_attr, table.range_key_type), 0
            if after and is_begun:
                last = plain(DynamoType(after[table.range_key_attr]))
                first = bisect.bisect_right(order.positions, (last, last))
            yield from map(order.item, range(first, len(order.positions)))
        elif not is_begun:
            yield everything[key]


def plain(typed: Any) -> Any:
    """Returns the string or the whole number in one of moto's values."""
    return int(typed.value) if typed.type == "N" else typed.value
