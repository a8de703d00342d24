// A type's hash covers what it holds by value, and names the records that it points to. Every cycle passes through
// such a name, so the recursion ends. The records that were named are then hashed in turn, and their hashes are added
// as a set, which no numbering of types and no order of visits can change.
//
// Builds with different releases of Alvis must agree, so nothing that is mixed in here may change.
#include <alvis/fingerprint.h>

#include <stdlib.h>

#include "format/view.hpp"
#include "loader/core/data.hpp"

namespace alvis::loader {
namespace {

class Hash {
public:
    Hash &add(uint64_t word) {
        // The finalizer of SplitMix64.
        state_ = (state_ ^ word) + 0x9e3779b97f4a7c15;
        state_ = (state_ ^ (state_ >> 30)) * 0xbf58476d1ce4e5b9;
        state_ = (state_ ^ (state_ >> 27)) * 0x94d049bb133111eb;
        state_ ^= state_ >> 31;
        return *this;
    }
    Hash &add_name(const char *name) {
        while (*name != 0) add(static_cast<unsigned char>(*name++));
        return add(0);
    }
    [[nodiscard]] uint64_t value() const { return state_ != 0 ? state_ : 1; }

private:
    uint64_t state_ = 0;
};

// C has typedefs of integers where C++ has character types.
alvis_encoding plain_encoding(alvis_type type) {
    switch (const alvis_encoding encoding = alvis_type_encoding(type)) {
    case ALVIS_ENCODING_SIGNED_CHAR: return ALVIS_ENCODING_SIGNED;
    case ALVIS_ENCODING_UNSIGNED_CHAR:
    case ALVIS_ENCODING_UTF: return ALVIS_ENCODING_UNSIGNED;
    default: return encoding;
    }
}

int compare_words(const void *left, const void *right) {
    const uint64_t a = *static_cast<const uint64_t *>(left);
    const uint64_t b = *static_cast<const uint64_t *>(right);
    return a < b ? -1 : static_cast<int>(a > b);
}

class Fingerprinter {
public:
    explicit Fingerprinter(const void *data)
        : data_(data), count_(rows(data, Table::types)),
          // Zeroed pages cost nothing until they are touched.
          known_(static_cast<Known *>(calloc(count_, sizeof(Known) + sizeof(uint64_t)))) {}
    Fingerprinter(const Fingerprinter &) = delete;
    Fingerprinter &operator=(const Fingerprinter &) = delete;
    ~Fingerprinter() { free(known_); }

    alvis_status run(alvis_type root, alvis_reach reach, uint64_t &fingerprint) {
        if (known_ == nullptr) return ALVIS_TOO_DEEP;
        Hash hash;
        hash.add(format::View(data_).field<uint8_t>(format::header::flags) & format::header::big_endian_target);
        hash.add(held(root, 0));
        if (reach != ALVIS_BY_VALUE) add_pointees(hash);
        if (status_ == ALVIS_OK) fingerprint = hash.value();
        return status_;
    }

private:
    struct alignas(uint64_t) Known {
        uint64_t hash;
        uint32_t resolved; // for an alias, what it stands for plus one; or 0
        bool is_pointee;
    };

    // Their numbers, each replaced in turn by its hash.
    uint64_t *pointees() { return reinterpret_cast<uint64_t *>(known_ + count_); }

    void add_pointees(Hash &hash) {
        uint64_t *list = pointees();
        for (uint32_t index = 0; index < pointee_count_; index++)
            list[index] = held({data_, static_cast<uint32_t>(list[index])}, 0);
        qsort(list, pointee_count_, sizeof *list, compare_words);
        for (uint32_t index = 0; index < pointee_count_; index++)
            if (index == 0 || list[index] != list[index - 1]) hash.add(list[index]);
    }

    bool check(alvis_status status) {
        if (status_ == ALVIS_OK) status_ = status;
        return status_ == ALVIS_OK;
    }

    // Each link of a chain of typedefs is followed only once.
    alvis_type resolve(alvis_type type) {
        const auto is_new_alias = [&](alvis_type at) {
            return is_alias(alvis_type_kind(at)) && known_[at.id].resolved == 0;
        };
        alvis_type end = type;
        for (uint32_t left = count_; is_new_alias(end); end = alvis_type_target(end))
            if (left-- == 0) return failed_type(ALVIS_DAMAGED);
        if (end.data == nullptr) return end;
        if (known_[end.id].resolved != 0) end.id = known_[end.id].resolved - 1;
        for (; is_new_alias(type); type = alvis_type_target(type)) known_[type.id].resolved = end.id + 1;
        return end;
    }

    // Only the last part of a name counts, since C does not nest the scopes of structs.
    uint64_t mentioned(alvis_type type, unsigned depth) {
        type = resolve(type);
        const alvis_kind kind = alvis_type_kind(type);
        if (kind != ALVIS_KIND_FORWARD && (!is_record(kind) || *alvis_type_name(type) == 0)) return held(type, depth);
        if (kind != ALVIS_KIND_FORWARD && !known_[type.id].is_pointee) {
            known_[type.id].is_pointee = true;
            pointees()[pointee_count_++] = type.id;
        }
        return Hash().add(ALVIS_KIND_FORWARD).add_name(alvis_type_name(type)).value();
    }

    uint64_t held(alvis_type type, unsigned depth) {
        type = resolve(type);
        if (!check(depth > max_depth ? ALVIS_TOO_DEEP : alvis_type_status(type))) return 0;
        uint64_t &hash = known_[type.id].hash;
        if (hash == 0) hash = compute(type, depth + 1);
        return hash;
    }

    uint64_t compute(alvis_type type, unsigned depth) {
        const alvis_kind kind = alvis_type_kind(type);
        const alvis_type target = alvis_type_target(type);
        Hash hash;
        hash.add(kind == ALVIS_KIND_CLASS ? ALVIS_KIND_STRUCT : kind).add(alvis_type_size(type));
        if (kind == ALVIS_KIND_BASE) {
            hash.add(plain_encoding(type)).add(alvis_type_flags(type) & ALVIS_TYPE_COMPLEX);
        } else if (kind == ALVIS_KIND_ARRAY || kind == ALVIS_KIND_VECTOR) {
            hash.add(alvis_type_length(type)).add(held(target, depth));
        } else if (kind >= ALVIS_KIND_POINTER && kind <= ALVIS_KIND_MEMBER_POINTER) {
            hash.add(mentioned(target, depth));
        } else if (kind == ALVIS_KIND_FUNCTION) {
            add_signature(hash, type, depth);
        } else if (kind == ALVIS_KIND_ENUM) {
            add_enumerators(hash, type);
        } else if (is_record(kind)) {
            add_parts(hash, type, depth);
        } else if (kind == ALVIS_KIND_FORWARD) {
            check(ALVIS_WRONG_KIND);
        }
        return hash.value();
    }

    void add_signature(Hash &hash, alvis_type function, unsigned depth) {
        hash.add(alvis_type_flags(function) & ALVIS_TYPE_VARIADIC).add(mentioned(alvis_type_target(function), depth));
        alvis_type parameter;
        for (uint32_t index = 0, count = alvis_parameter_count(function);
             index < count && check(alvis_parameter_at(function, index, &parameter)); index++)
            hash.add(mentioned(parameter, depth));
    }

    void add_enumerators(Hash &hash, alvis_type type) {
        hash.add_name(alvis_type_name(type));
        alvis_enumerator each;
        for (uint32_t index = 0, count = alvis_enumerator_count(type);
             index < count && check(alvis_enumerator_at(type, index, &each)); index++)
            hash.add_name(each.name).add(static_cast<uint64_t>(each.value)).add(static_cast<uint64_t>(each.high));
    }

    void add_parts(Hash &hash, alvis_type record, unsigned depth) {
        hash.add_name(alvis_type_name(record)).add(alvis_type_alignment(record));
        const uint32_t bases = alvis_base_count(record);
        const uint32_t members = alvis_member_count(record);
        alvis_member part;
        for (uint32_t index = 0; index < bases && check(alvis_base_at(record, index, &part)); index++)
            hash.add(part.flags & ALVIS_MEMBER_VIRTUAL).add(part.bit_offset).add(held(part.type, depth));
        for (uint32_t index = 0; index < members && check(alvis_member_at(record, index, &part)); index++) {
            hash.add(part.bit_offset).add(part.bit_size);
            // Each compiler has its own name and type for a vtable pointer.
            if (Text::of("_vptr").compare_start(part.name) != 0 || (part.flags & ALVIS_MEMBER_ARTIFICIAL) == 0)
                hash.add_name(part.name).add(held(part.type, depth));
        }
    }

    const void *data_;
    uint32_t count_;
    Known *known_;
    uint32_t pointee_count_ = 0;
    alvis_status status_ = ALVIS_OK;
};

} // namespace
} // namespace alvis::loader

alvis_status alvis_type_fingerprint(alvis_type type, alvis_reach reach, uint64_t *fingerprint) {
    *fingerprint = 0;
    if (const alvis_status status = alvis_type_status(type)) return status;
    return alvis::loader::Fingerprinter(type.data).run(type, reach, *fingerprint);
}
