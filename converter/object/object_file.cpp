#include "converter/object/object_file.hpp"

#include <algorithm>

#include <alvis/alvis.h>

#include "converter/object/elf_file.hpp"
#include "converter/object/macho_file.hpp"
#include "converter/object/pe_file.hpp"
#include "converter/object/universal.hpp"
#include "converter/support/error.hpp"
#include "dedup/hash.hpp"

namespace alvis {

bool ObjectFile::is_debug_file() const {
    std::vector<Section> code = sections();
    std::erase_if(code, [](const Section &section) { return !section.is_code || section.size == 0; });
    return !code.empty() && std::ranges::all_of(code, &Bytes::empty, &Section::contents);
}

void ObjectFile::require_no_overlap(uint64_t size_of_sections) const {
    if (size_of_sections > part_.bytes.size()) fail("damaged: its sections overlap; build or copy the file again");
}

std::string ObjectFile::missing_dwarf_advice() const {
    return "it has no DWARF; compile it with -g and do not strip it first, or name its debug file with --debug-file";
}

std::unique_ptr<ObjectFile> try_open_object(const FilePart &part) {
    return in_file(part.name, [&]() -> std::unique_ptr<ObjectFile> {
        if (ElfFile::recognizes(part.bytes)) return std::make_unique<ElfFile>(part);
        if (PeFile::recognizes(part.bytes)) return std::make_unique<PeFile>(part);
        if (MachOFile::recognizes(part.bytes)) return std::make_unique<MachOFile>(part);
        return is_universal(part.bytes) ? try_open_object(choose_slice(part, "")) : nullptr;
    });
}

std::unique_ptr<ObjectFile> open_object(const FilePart &part) {
    std::unique_ptr<ObjectFile> object = try_open_object(part);
    if (object) return object;
    if (is_llvm_bitcode(part.bytes))
        throw FileError(part.name, "it is LLVM bitcode, which has no DWARF yet; give the linked program instead");
    throw FileError(part.name, "not an ELF, PE or Mach-O binary; give a program, library or object built with -g");
}

ByteVector build_identity(const ObjectFile &object) {
    if (const Bytes id = object.build_id(); !id.empty() || object.is_relocatable()) return {id.begin(), id.end()};
    const std::vector<Section> sections = object.sections();
    if (sections.empty()) return {};
    uint64_t layout = 0;
    uint64_t code = 0;
    for (const Section &section : sections) {
        if (section.name == ".dynamic") continue; // patchelf moves it
        if (section.is_code || section.is_writable) layout = mix(mix(layout, section.address), section.size);
        if (section.is_code && !section.contents.empty())
            code = mix(code, XXH3_64bits(section.contents.data(), section.contents.size()));
    }
    ByteVector identity;
    ByteWriter writer(identity, std::endian::little);
    writer.field(layout);
    // A separate debug file has no code, so its identity is the first half of its program's.
    if (code != 0) writer.field(code);
    return identity;
}

void require_identity(const ObjectFile &binary) {
    if (binary.build_id().empty() && binary.sections().empty())
        fail("it has neither a build ID nor section headers, so nothing shows which build it is; embed before "
             "stripping, or link with -Wl,--build-id");
}

bool is_same_build(Bytes identity, Bytes other) {
    const std::size_t common = std::min(identity.size(), other.size());
    return common != 0 && std::ranges::equal(identity.first(common), other.first(common));
}

std::vector<uint64_t> marker_addresses(const ObjectFile &binary) {
    const Target target = binary.target();
    ByteVector magic;
    ByteWriter writer(magic, target.byte_order);
    for (const uint64_t word : {ALVIS_MAGIC_0_, ALVIS_MAGIC_1_, 0U, 0U}) writer.field(word, target.pointer_size);
    std::vector<uint64_t> addresses;
    for (const Section &section : binary.sections()) {
        if (!section.is_writable) continue;
        for (Bytes rest = section.contents; !rest.empty();) {
            const auto *found =
                static_cast<const uint8_t *>(memmem(rest.data(), rest.size(), magic.data(), magic.size()));
            if (found == nullptr) break;
            const auto offset = static_cast<uint64_t>(found - section.contents.data());
            addresses.push_back(section.address + offset);
            rest = section.contents.subspan(offset + magic.size());
        }
    }
    return addresses;
}

} // namespace alvis
