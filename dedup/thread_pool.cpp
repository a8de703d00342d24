// A small conversion has a dozen stages of under a millisecond each, and a new or sleeping thread can take longer than
// that to reach a processor of its own. So threads are kept, and stay awake for a moment between stages.
#include "dedup/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

namespace alvis {
namespace {

struct Offer {
    const std::function<void(unsigned)> &work;
    unsigned workers;
    unsigned joined = 1;
    unsigned working = 0; // of those who joined
};

class ThreadPool {
public:
    void share(Offer &offer) {
        std::unique_lock guard(lock_);
        while (threads_ + 1 < offer.workers) start_thread();
        offers_.push_back(&offer);
        announce();
        guard.unlock();
        offer.work(0);
        guard.lock();
        std::erase(offers_, &offer);
        help_until(guard, [&] { return offer.working == 0; });
    }

private:
    using Guard = std::unique_lock<std::mutex>;

    void start_thread() {
        // Signals stay with the main thread, which puts them off while it writes a file.
        sigset_t all;
        sigset_t before;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before);
        std::thread thread([this] {
            Guard guard(lock_);
            help_until(guard, [] { return false; });
        });
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
        move_off_this_processor(thread);
        thread.detach();
        threads_++;
    }

    // Linux may queue a new thread behind its maker until the next tick, with other processors idle.
    static void move_off_this_processor(std::thread &thread) {
        cpu_set_t allowed;
        if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
        cpu_set_t others = allowed;
        CPU_CLR(static_cast<std::size_t>(sched_getcpu()), &others);
        for (const cpu_set_t &set : {others, allowed}) pthread_setaffinity_np(thread.native_handle(), sizeof set, &set);
    }

    template <class Done>
    void help_until(Guard &guard, Done done) {
        while (!done()) {
            if (offers_.empty()) {
                await_news(guard);
                continue;
            }
            Offer &offer = *offers_.back();
            const unsigned worker = offer.joined++;
            if (offer.joined == offer.workers) offers_.pop_back();
            offer.working++;
            guard.unlock();
            offer.work(worker);
            guard.lock();
            if (--offer.working == 0) announce();
        }
    }

    void announce() {
        news_++;
        woken_.notify_all();
    }

    void await_news(Guard &guard) {
        const uint64_t known = news_;
        const auto bedtime = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
        guard.unlock();
        while (news_ == known && std::chrono::steady_clock::now() < bedtime) std::this_thread::yield();
        guard.lock();
        woken_.wait(guard, [&] { return news_ != known; });
    }

    std::mutex lock_;
    std::condition_variable woken_;
    std::atomic<uint64_t> news_ = 0;
    std::vector<Offer *> offers_;
    unsigned threads_ = 0;
};

} // namespace

void share_work(unsigned workers, const std::function<void(unsigned)> &work) {
    if (workers <= 1) return work(0);
    // Never destroyed, as its threads run until the process ends.
    static ThreadPool &pool = *new ThreadPool;
    Offer offer{work, workers};
    pool.share(offer);
}

} // namespace alvis
