// The few operations on long integers that exact conversion to and from decimal needs.
#pragma once

#include "loader/support/bytes.hpp"
#include "loader/support/uint128.hpp"

namespace alvis::runtime {

// The caller's storage must hold every intermediate result.
class BigUnsigned {
public:
    explicit BigUnsigned(uint32_t *limbs) : limbs_(limbs) {}

    void assign(UInt128 value);
    void multiply_add(uint32_t factor, uint32_t addend);
    // The value must not be zero.
    void decrement() {
        for (size_t index = 0; limbs_[index]-- == 0;) index++;
        if (limbs_[limb_count_ - 1] == 0) limb_count_--;
    }
    // Returns the remainder.
    uint32_t divide(uint32_t divisor);
    // Multiplies by 2^twos * 5^fives and rounds down. Returns whether that dropped a fraction.
    bool scale(int twos, int fives);

    [[nodiscard]] bool is_zero() const { return limb_count_ == 0; }
    [[nodiscard]] size_t bit_width() const {
        return is_zero() ? 0 : (limb_count_ * 32) - static_cast<size_t>(__builtin_clz(limbs_[limb_count_ - 1]));
    }

private:
    uint32_t *limbs_;
    size_t limb_count_ = 0;
};

} // namespace alvis::runtime
