#include "loader/abi/standard_member.hpp"

#include "format/member_path.hpp"

namespace alvis::runtime {

StandardMember StandardMember::find(std::initializer_list<const char *> paths) const {
    for (const char *path : paths) {
        alvis_member member;
        if (alvis_find_member(type, path, &member) != ALVIS_OK) continue;
        const StandardMember found{member.type, bit_offset + member.bit_offset, member.bit_size};
        const bool is_pair = is_instance_of(alvis_type_resolve(found.type), "__compressed_pair");
        return is_pair ? found.get_base(0).find({"__value_"}) : found;
    }
    return {};
}

StandardMember StandardMember::get_base(uint32_t index) const {
    alvis_member base;
    if (alvis_base_at(type, index, &base) != ALVIS_OK || (base.flags & ALVIS_MEMBER_VIRTUAL) != 0) return {};
    return {alvis_type_resolve(base.type), bit_offset + base.bit_offset};
}

alvis_type get_type_argument(alvis_type type, uint32_t index) {
    if (alvis_argument_count(type) == 0) type = StandardMember{type}.get_base(0).type;
    alvis_argument argument;
    return alvis_argument_at(type, index, &argument) == ALVIS_OK ? argument.type : alvis_type{};
}

uint64_t parse_name_argument(alvis_type type, const char *prefix) {
    const char *digits = nullptr;
    for (const char *rest = alvis_type_name(type); (rest = __builtin_strstr(rest, prefix)) != nullptr; rest++)
        digits = rest + __builtin_strlen(prefix);
    if (digits == nullptr || !format::is_digit(*digits)) return UINT64_MAX;
    const char *end = digits;
    while (format::is_digit(*end)) end++;
    uint64_t number = 0;
    format::parse_index({digits, end}, number);
    return number;
}

} // namespace alvis::runtime
