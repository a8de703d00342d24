#include "converter/embed/macho_signature.hpp"

#include <sha1.h>
#include <sha2.h>

#include <algorithm>

#include "converter/object/field.hpp"

namespace alvis {
namespace {

constexpr std::endian big = std::endian::big;
constexpr std::string_view what = "the code signature";

// The signature is a blob that indexes other blobs.
constexpr Field blob_magic{0, 4, big};
constexpr Field blob_size{4, 4, big};
constexpr Field blob_count{8, 4, big};
constexpr Field index_slot{12, 4, big};
constexpr Field index_offset{16, 4, big};
constexpr uint64_t index_entry_size = 8;
constexpr uint64_t signature_magic = 0xfade'0cc0;
constexpr uint64_t directory_magic = 0xfade'0c02;
constexpr uint64_t max_blobs = 32;

namespace directory {
constexpr Field flags{12, 4, big};
constexpr Field hashes_offset{16, 4, big};
constexpr Field identifier_offset{20, 4, big};
constexpr Field page_count{28, 4, big};
constexpr Field signed_size{32, 4, big};
constexpr Field hash_size{36, 1};
constexpr Field hash_type{37, 1};
constexpr Field page_bits{39, 1};
constexpr uint64_t ad_hoc = 0x2;
// codesign adds a SHA-1 directory for systems older than macOS 10.11.4.
enum HashType : uint8_t { sha1 = 1, sha256 = 2, short_sha256 = 3 };
} // namespace directory

using Digest = std::array<uint8_t, SHA256_DIGEST_LENGTH>;

Digest digest_of(Bytes page, uint64_t type) {
    Digest digest{};
    if (type == directory::sha1) {
        SHA1_CTX context;
        SHA1Init(&context);
        SHA1Update(&context, page.data(), page.size());
        SHA1Final(digest.data(), &context);
    } else {
        SHA2_CTX context;
        SHA256Init(&context);
        SHA256Update(&context, page.data(), page.size());
        SHA256Final(digest.data(), &context);
    }
    return digest;
}

void check_directory(Bytes blob) {
    if ((get(blob, directory::flags) & directory::ad_hoc) == 0)
        fail("it is signed with a certificate, and any change would break the signature; embed first, then sign");
    const uint64_t type = get(blob, directory::hash_type);
    const uint64_t page_bits = get(blob, directory::page_bits);
    if (type < directory::sha1 || type > directory::short_sha256 || page_bits < 12 || page_bits > 16 ||
        get(blob, directory::hash_size) != (type == directory::sha256 ? SHA256_DIGEST_LENGTH : SHA1_DIGEST_LENGTH) ||
        get(blob, directory::identifier_offset) >= get(blob, directory::hashes_offset))
        fail("its ad-hoc signature has an unknown form; remove it, embed, and sign again");
    slice(blob, get(blob, directory::hashes_offset), get(blob, directory::page_count) * get(blob, directory::hash_size),
          what);
}

// A page within one piece is handed out where it lies.
template <class Visit>
void for_each_page(const FileImage &image, uint64_t page_size, Visit visit) {
    ByteVector joined;
    for (Bytes piece : image.pieces())
        while (!piece.empty()) {
            const Bytes part = piece.first(std::min<uint64_t>(piece.size(), page_size - joined.size()));
            piece = piece.subspan(part.size());
            if (part.size() == page_size) {
                visit(part);
                continue;
            }
            joined.insert(joined.end(), part.begin(), part.end());
            if (joined.size() < page_size) continue;
            visit(joined);
            joined.clear();
        }
    if (!joined.empty()) visit(joined);
}

uint64_t index_size(uint64_t count) { return index_slot.offset + (count * index_entry_size); }

} // namespace

bool AdHocSignature::Blob::is_directory() const { return get(bytes, blob_magic) == directory_magic; }

uint64_t AdHocSignature::Blob::size_for(uint64_t signed_size) const {
    if (!is_directory()) return bytes.size();
    const uint64_t page_size = uint64_t{1} << get(bytes, directory::page_bits);
    return get(bytes, directory::hashes_offset) +
           (align_up(signed_size, page_size) / page_size * get(bytes, directory::hash_size));
}

AdHocSignature::AdHocSignature(Bytes signed_part, Bytes signature) : signed_part_(signed_part) {
    if (get(signature, blob_magic) != signature_magic || get(signature, blob_count) > max_blobs) fail_cut_short(what);
    for (uint64_t index = 0; index < get(signature, blob_count); index++) {
        const Bytes rest = slice_from(signature, get(signature, index_offset.after(index * index_entry_size)), what);
        const Blob &blob = blobs_.emplace_back(get(signature, index_slot.after(index * index_entry_size)),
                                               slice(rest, 0, get(rest, blob_size), what));
        if (blob.is_directory()) check_directory(blob.bytes);
    }
}

uint64_t AdHocSignature::size_for(uint64_t signed_size) const {
    // Linkers align the directory to eight bytes, and llvm-strip relies on it.
    uint64_t size = align_up(index_size(blobs_.size()), 8);
    for (const Blob &blob : blobs_) size += blob.size_for(signed_size);
    return size;
}

ByteVector AdHocSignature::renewed_directory(Bytes old, const FileImage &image) const {
    const uint64_t page_size = uint64_t{1} << get(old, directory::page_bits);
    const uint64_t hash_size = get(old, directory::hash_size);
    const Bytes old_hashes = old.subspan(get(old, directory::hashes_offset));
    const uint64_t whole_old_pages =
        std::min(get(old, directory::page_count),
                 std::min<uint64_t>(get(old, directory::signed_size), signed_part_.size()) / page_size);
    ByteVector renewed = copy_of(old.first(get(old, directory::hashes_offset)));
    ByteWriter writer(renewed, big);
    // Hashing is slower than copying, so a page of the old file that has only moved keeps its hash.
    for_each_page(image, page_size, [&](Bytes page) {
        const uint64_t offset = std::bit_cast<uintptr_t>(page.data()) - std::bit_cast<uintptr_t>(signed_part_.data());
        if (page.size() == page_size && offset % page_size == 0 && offset / page_size < whole_old_pages)
            return writer.append(old_hashes.subspan(offset / page_size * hash_size, hash_size));
        const Digest digest = digest_of(page, get(old, directory::hash_type));
        writer.append(Bytes(digest).first(hash_size));
    });
    set(renewed, blob_size, renewed.size());
    set(renewed, directory::page_count, align_up(image.size(), page_size) / page_size);
    set(renewed, directory::signed_size, image.size());
    return renewed;
}

ByteVector AdHocSignature::renewed_for(const FileImage &image) const {
    ByteVector signature(align_up(index_size(blobs_.size()), 8));
    for (uint64_t entry = 0; const Blob &blob : blobs_) {
        set(signature, index_slot.after(entry), blob.slot);
        set(signature, index_offset.after(entry), signature.size());
        ByteWriter(signature, big)
            .append(blob.is_directory() ? renewed_directory(blob.bytes, image) : copy_of(blob.bytes));
        entry += index_entry_size;
    }
    set(signature, blob_magic, signature_magic);
    set(signature, blob_size, signature.size());
    set(signature, blob_count, blobs_.size());
    return signature;
}

} // namespace alvis
