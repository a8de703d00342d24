#pragma once

#include <string>

#include "converter/dwarf/entry.hpp"
#include "converter/target.hpp"
#include "dedup/node.hpp"

namespace alvis::dwarf {

// The compiler that wrote a unit, as far as its DWARF depends on it.
class Producer {
public:
    explicit Producer(std::string_view text = {});

    [[nodiscard]] bool is_clang() const { return is_clang_; }
    [[nodiscard]] bool has_ieee_long_double(const Target &target) const {
        return target.is_x86() ? has_long_double_128_flag_ : has_ieee_abi_flag_;
    }

private:
    bool is_clang_;
    bool has_long_double_128_flag_;
    bool has_ieee_abi_flag_;
};

struct BaseType {
    Node node; // without its name; opaque if its encoding cannot be expressed
    std::string name;
};

BaseType read_base_type(const Entry &entry, const Target &target, const Producer &producer);

} // namespace alvis::dwarf
