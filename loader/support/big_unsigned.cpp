#include "loader/support/big_unsigned.hpp"

namespace alvis::runtime {
namespace {

// The largest power of `base` that fits a limb, up to base^exponent. Subtracts its logarithm from `exponent`.
uint32_t take_power(uint32_t base, int &exponent) {
    uint32_t power = 1;
    for (; exponent > 0 && uint64_t{power} * base <= UINT32_MAX; exponent--) power *= base;
    return power;
}

} // namespace

void BigUnsigned::assign(UInt128 value) {
    for (limb_count_ = 0; value; value = value >> 32) limbs_[limb_count_++] = static_cast<uint32_t>(value.low);
}

void BigUnsigned::multiply_add(uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (size_t index = 0; index < limb_count_; index++, carry >>= 32) {
        carry += uint64_t{limbs_[index]} * factor;
        limbs_[index] = static_cast<uint32_t>(carry);
    }
    if (carry != 0) limbs_[limb_count_++] = static_cast<uint32_t>(carry);
}

uint32_t BigUnsigned::divide(uint32_t divisor) {
    uint64_t remainder = 0;
    for (size_t index = limb_count_; index-- != 0; remainder %= divisor) {
        remainder = remainder << 32 | limbs_[index];
        limbs_[index] = static_cast<uint32_t>(remainder / divisor);
    }
    if (limb_count_ != 0 && limbs_[limb_count_ - 1] == 0) limb_count_--;
    return static_cast<uint32_t>(remainder);
}

bool BigUnsigned::scale(int twos, int fives) {
    while (twos > 0) multiply_add(take_power(2, twos), 0);
    while (fives > 0) multiply_add(take_power(5, fives), 0);
    bool is_inexact = false;
    for (twos = -twos; twos > 0;) is_inexact |= divide(take_power(2, twos)) != 0;
    for (fives = -fives; fives > 0;) is_inexact |= divide(take_power(5, fives)) != 0;
    return is_inexact;
}

} // namespace alvis::runtime
