"""What dyld (mach_o/UnsafeHeader.cpp, Image.cpp, ChainedFixups.cpp, Universal.cpp) and the kernel (mach_loader.c)
demand of a file. No tool on Linux checks these."""
import hashlib
import struct
from collections import namedtuple

Segment = namedtuple("Segment", "name address size file_offset file_size max_protection protection sections")
Command = namedtuple("Command", "kind offset")
SEGMENT, SYMBOLS, DYNAMIC_SYMBOLS, SIGNATURE, CHAINED_FIXUPS = 0x19, 0x2, 0xB, 0x1D, 0x80000034
ONE_TABLE = {SIGNATURE, 0x1E, 0x26, 0x29, 0x80000033, CHAINED_FIXUPS}
ARM64 = 0x0100000C


def slices(data):
    if data[:3] != b"\xca\xfe\xba":
        return [data]
    form = struct.Struct(">IIQQI4x" if data[3] == 0xBF else ">IIIII")
    found, end = [], 0
    for cpu, _, offset, size, bits in (form.unpack_from(data, 8 + form.size * index) for index in range(data[7])):
        assert offset % (1 << bits) == 0 and offset % Image(data[offset:]).page == 0, "M10"
        assert end <= offset and offset + size <= len(data) and Image(data[offset:]).cpu == cpu, "M10"
        end = offset + size
        found.append(data[offset:end])
    return found


def check(data):
    for each in slices(data):
        image = Image(each)
        image.check_segments()
        image.check_linkedit()
        image.check_fixups()
        image.check_signature()


class Image:
    def __init__(self, data):
        self.data = data
        self.cpu, count, size = struct.unpack_from("<4xI8xII", data)
        self.page = 0x4000 if self.cpu == ARM64 else 0x1000
        self.commands, self.segments, offset = [], [], 32
        for _ in range(count):
            kind, length = self.words(offset, 2)
            self.commands.append(Command(kind, offset))
            if kind == SEGMENT:
                name, *fields, sections = struct.unpack_from("<16sQQQQIII", data, offset + 8)
                sections = [struct.unpack_from("<QQI", data, offset + 104 + 80 * index) for index in range(sections)]
                self.segments.append(Segment(name.rstrip(b"\0").decode(), *fields, sections))
            offset += length
        assert offset == 32 + size
        self.commands_end = offset

    def words(self, offset, count, order="<"):
        return struct.unpack_from(f"{order}{count}I", self.data, offset)

    def segment(self, name):
        (found,) = [each for each in self.segments if each.name == name]
        return found

    def fields(self, kind, count):
        return next((self.words(each.offset + 8, count) for each in self.commands if each.kind == kind), None)

    def check_segments(self):
        assert len({each.name for each in self.segments}) == len(self.segments)
        assert self.segments[-1].name == "__LINKEDIT" and self.segments[-1].protection == 1, "M4"
        address = offset = 0
        for each in self.segments:
            assert each.address % self.page == 0 and each.file_offset % self.page == 0, f"M1: {each}"
            assert each.address >= address and each.file_size <= each.size, f"M4: {each}"
            address = each.address + each.size
            if each.file_size:
                assert each.file_offset == offset, f"M4: {each}"
                offset += each.file_size
            for start, size, file_offset in each.sections:
                assert each.address <= start and start + size <= address, f"M1: {each}"
                assert file_offset == 0 or file_offset - each.file_offset == start - each.address, f"M1: {each}"
                assert file_offset == 0 or file_offset >= self.commands_end, "M3"
        assert offset == len(self.data), "M4"

    def tables(self):
        """Each table of __LINKEDIT: its offset, size and alignment."""
        for kind, offset in self.commands:
            if kind in ONE_TABLE:
                yield *self.words(offset + 8, 2), 16 if kind == SIGNATURE else 8
            elif kind == 0x80000022:
                yield from ((*self.words(offset + 8 * index, 2), 8) for index in range(1, 6))
        start, count, strings, size = self.fields(SYMBOLS, 4)
        indirect, indirect_count = self.fields(DYNAMIC_SYMBOLS, 14)[12:]
        yield from [(start, 16 * count, 8), (strings, size, 1), (indirect, 4 * indirect_count, 4)]

    def check_linkedit(self):
        end = self.segments[-1].file_offset
        for offset, size, alignment in sorted(table for table in self.tables() if table[1]):
            assert offset >= end and offset % alignment == 0, "M4"
            end = offset + size
        assert end <= len(self.data), "M4"
        first, locals_, first_defined, defined, first_undefined, undefined = self.fields(DYNAMIC_SYMBOLS, 6)
        assert (first, first_defined, first_undefined) == (0, locals_, locals_ + defined), "M7"
        assert first_undefined + undefined == self.fields(SYMBOLS, 2)[1], "M7"

    def check_fixups(self):
        if not self.fields(CHAINED_FIXUPS, 2):
            return
        table, size = self.fields(CHAINED_FIXUPS, 2)
        version, starts, imports, names, count = self.words(table, 5)
        assert version == 0 and starts < size and imports + 4 * count <= names <= size, "M5"
        assert self.words(table + starts, 1)[0] == len(self.segments), "M5: seg_count"
        for segment, offset in zip(self.segments, self.words(table + starts + 4, len(self.segments))):
            if offset:
                length, start = struct.unpack_from("<I4xQ", self.data, table + starts + offset)
                assert starts + offset + length <= imports, "M5"
                assert start == segment.address - self.segment("__TEXT").address, "M5"

    def blobs(self):
        """The parts of the signature, by slot."""
        start, size = self.fields(SIGNATURE, 2)
        magic, length, count = self.words(start, 3, ">")
        assert magic == 0xFADE0CC0 and length <= size and start + size == len(self.data), "M6"
        index = [self.words(start + 12 + 8 * each, 2, ">") for each in range(count)]
        return {slot: self.data[start + offset:][:self.words(start + offset, 2, ">")[1]] for slot, offset in index}

    def check_signature(self):
        if not self.fields(SIGNATURE, 2):
            assert self.cpu != ARM64, "M6"
            return
        directories = [blob for blob in self.blobs().values() if blob.startswith(b"\xfa\xde\x0c\x02")]
        assert directories, "M6"
        for blob in directories:
            hashes, count, limit, size, kind, bits = struct.unpack_from(">16xI8xIIBBxB", blob)
            assert limit == self.fields(SIGNATURE, 2)[0], "M6: the signature covers all before it"
            pages = [self.data[start:min(start + (1 << bits), limit)] for start in range(0, limit, 1 << bits)]
            digests = [hashlib.new("sha1" if kind == 1 else "sha256", page).digest()[:size] for page in pages]
            assert count == len(pages) and blob[hashes:] == b"".join(digests), "M6: page hashes"
