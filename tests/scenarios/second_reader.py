"""A reader written from spec/format.md alone, to show that the text is enough."""
import struct

KINDS = ("void base pointer reference rvalue_reference member_pointer array vector function struct class union enum forward "
         "opaque typedef const volatile restrict atomic tag").split()
TABLES = ("strings types traits type_names name_index members places signatures symbols symbol_names name_blocks "
          "parameter_names extents build_id markers marked enumerators values scopes annotations sections placements").split()


class Reader:
    def __init__(self, data):
        assert data[:8] == bytes.fromhex("89414c5649530d0a") and data[20] == 1
        self.base, = struct.unpack_from("<Q", data, 32)
        self.tables = {name: [] for name in TABLES}
        for number, name in enumerate(TABLES[:data[23]]):
            offset, rows, *ends = struct.unpack_from("<II8B", data, 40 + 16 * number)
            bits = int.from_bytes(data[offset:offset + (rows * ends[7] + 7) // 8], "little")
            self.tables[name] = [[bits >> (row * ends[7] + start) & (1 << end - start) - 1
                                  for start, end in zip([0, *ends], ends)] for row in range(rows)]
        self.strings = bytes(row[0] for row in self.tables["strings"])

    def string(self, offset):
        return self.strings[offset:self.strings.index(0, offset)].decode()

    def qualified(self, scope, leaf):
        if scope == 0:
            return leaf
        name, parent, flags = self.tables["scopes"][scope - 1][:3]
        return leaf if flags & 2 else self.qualified(parent, f"{self.string(name)}::{leaf}")

    def first_type_named(self, leaf):
        hashed = 2166136261
        for byte in leaf.encode():
            hashed = (hashed ^ byte) * 16777619 % 2**32
        slots = self.tables["name_index"]
        slot = hashed * 2654435769 % 2**32 * len(slots) >> 32
        while (type_ := slots[slot % len(slots)][0]) and self.string(self.tables["type_names"][type_ - 1][0]) != leaf:
            slot += 1
        return type_

    def type(self, number):
        traits, link = self.tables["types"][number][:2]
        kind, encoding, flags, _, size, count, extra, _ = self.tables["traits"][traits]
        names = self.tables["type_names"]
        found = {"id": number, "kind": KINDS[kind], "size": None if flags & 1 else size,
                 "name": self.qualified(names[number - 1][1], self.string(names[number - 1][0])) if 0 < number <= len(names) else ""}
        if 2 <= kind <= 7 or kind >= 15:
            found["type"] = link
        if kind == 8:
            found["type"] = self.tables["signatures"][link][0]
            found["parameters"] = [{"type": row[0]} for row in self.tables["signatures"][link + 1:link + 1 + count]]
        if 9 <= kind <= 11:
            found["members"] = [{"name": self.string(name), "type": type_, "bit_offset": self.tables["places"][place][0],
                                 "bit_size": self.tables["places"][place][1]}
                                for name, type_, place, *_ in self.tables["members"][link:link + count]]
        if kind == 12:
            found["enumerators"] = [{"name": self.string(name), "value": self.value(value)}
                                    for name, value, *_ in self.tables["enumerators"][link:link + count]]
        return found

    def value(self, row):
        low, high, inverted = self.tables["values"][row][:3]
        return ~(high << 64 | low) if inverted else high << 64 | low

    def symbols(self):
        entries, leaf = bytes(row[0] for row in self.tables["symbol_names"]), b""
        for type_, flags, scope, _, location, *_ in self.tables["symbols"]:
            end = entries.index(0, 1)
            leaf, entries = leaf[:entries[0]] + entries[1:end], entries[end + 1:]
            address = (self.tables["extents"][location - 1][0] + self.base) % 2**64 if location and not flags & 16 else None
            yield {"name": self.qualified(scope, leaf.decode()), "type": type_, "address": address}
