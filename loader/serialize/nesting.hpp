// How deeply the encoder or the decoder has descended. Both count the same way, so whatever is written can be read.
//
// For speed, both call themselves for a few levels. At max_call_depth every level saves its state as a frame and
// returns, and a loop then resumes the innermost. So the C stack is bounded, and shallow data needs no frames at all.
#pragma once

#include "loader/support/error.hpp"

namespace alvis::runtime {

class Nesting {
public:
    // One level of arrays and objects.
    [[nodiscard]] Nesting enter() const {
        return Nesting(counters_ + (uint64_t{1} << total_shift) + (1U << chain_shift) + 1);
    }
    [[nodiscard]] Nesting follow_raw_pointer() const {
        return Nesting(counters_ & ~(uint64_t{chain_mask} << chain_shift));
    }
    [[nodiscard]] Nesting resume() const { return Nesting(counters_ & ~uint64_t{call_mask}); }

    [[nodiscard]] size_t get_depth() const { return static_cast<size_t>(counters_ >> total_shift); }
    // The levels since the last raw pointer, through which C++ destructors recurse.
    [[nodiscard]] size_t get_chain_depth() const { return static_cast<size_t>(counters_ >> chain_shift & chain_mask); }
    [[nodiscard]] bool must_suspend(unsigned max_call_depth) const { return (counters_ & call_mask) >= max_call_depth; }

    Nesting() = default;

private:
    static constexpr unsigned chain_shift = 4, total_shift = 34, call_mask = 15, chain_mask = (1U << 30) - 1;

    explicit Nesting(uint64_t counters) : counters_(counters) {}

    uint64_t counters_ = 0;
};

class DepthLimit {
public:
    // 0 is the default: a long linked list in C is deep and harmless, but a destructor could overflow the stack.
    explicit DepthLimit(size_t max_depth)
        : max_depth_(max_depth != 0 ? min<size_t>(max_depth, size_t{1} << 29) : 1'000'000),
          max_chain_depth_(max_depth != 0 ? max_depth_ : 2000) {}

    // Whether one more level would exceed it.
    [[nodiscard]] bool is_reached(Nesting nesting) const {
        return nesting.get_chain_depth() >= max_chain_depth_ || nesting.get_depth() >= max_depth_;
    }
    [[nodiscard]] size_t get_chain_limit() const { return max_chain_depth_; }
    alvis_status report_excess(alvis_error *error, Nesting nesting) const {
        return report_error(error, ALVIS_TOO_DEEP,
                            {"the nesting exceeds the limit of ",
                             nesting.get_depth() >= max_depth_ ? max_depth_ : max_chain_depth_,
                             " levels; set max_depth to raise it"});
    }

private:
    size_t max_depth_;
    size_t max_chain_depth_;
};

} // namespace alvis::runtime
