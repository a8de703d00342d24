"""What Windows demands of an image, from the PE specification. Wine lets most of it pass."""
import struct
from collections import namedtuple

Section = namedtuple("Section", "name size address file_size file_offset flags")


def align(value, alignment):
    return -(-value // alignment) * alignment


class Image:
    def __init__(self, data):
        self.data = data
        self.header = self.number(0x3C) + 4
        self.optional = self.header + 20
        is_64 = self.number(self.optional, "H") == 0x20B
        self.base = self.number(self.optional + 24, "Q") if is_64 else self.number(self.optional + 28)
        self.directories = self.optional + (112 if is_64 else 96)
        self.page, self.block = struct.unpack_from("<II", data, self.optional + 32)
        self.size, self.headers_size, self.checksum = struct.unpack_from("<III", data, self.optional + 56)
        self.table = self.optional + self.number(self.header + 16, "H")
        self.sections = [Section(*struct.unpack_from("<8sIIII12xI", data, self.table + 40 * index))
                         for index in range(self.number(self.header + 2, "H"))]

    def number(self, offset, form="I"):
        return struct.unpack_from("<" + form, self.data, offset)[0]

    def section(self, name):
        (found,) = [each for each in self.sections if each.name.rstrip(b"\0") == name.encode()]
        return found

    def offset_of(self, address):
        (found,) = [each for each in self.sections if 0 <= address - each.address < each.file_size]
        return found.file_offset + address - found.address

    def right_checksum(self):
        data = self.data + b"\0" * (len(self.data) % 2)
        total = sum(memoryview(data).cast("H")) - (self.checksum & 0xFFFF) - (self.checksum >> 16)
        return (total - 1) % 0xFFFF + 1 + len(self.data)

    def check(self):
        assert self.table + 40 * len(self.sections) <= self.headers_size and self.headers_size % self.block == 0, "W3"
        address, offset = align(self.headers_size, self.page), self.headers_size
        for section in self.sections:
            assert section.address == address, f"W2: a gap or an overlap before {section}"
            address += align(section.size, self.page)
            if section.file_size:
                assert section.file_offset >= offset and section.file_offset % self.block == 0, f"W2: {section}"
                offset = section.file_offset + section.file_size
        assert self.size == address and offset <= len(self.data), "W4"
        assert self.checksum in (0, self.right_checksum()), "W5"
        start, size = struct.unpack_from("<II", self.data, self.directories + 6 * 8)
        for entry in range(start, start + size, 28):
            address, offset = struct.unpack_from("<II", self.data, self.offset_of(entry) + 20)
            assert address == 0 or self.offset_of(address) == offset, "W4: the debug directory"
