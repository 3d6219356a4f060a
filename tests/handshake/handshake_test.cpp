// The handshake, with plain integers in place of stacks.
//
// Each thread keeps adding to its own "frame", and a collection rewrites every thread's. Nothing
// but the handshake orders those writes, so if it has a hole, ThreadSanitizer reports a race.
#include "runtime/threads/handshake.h"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <thread>

namespace rootwalk::runtime {
namespace {

using namespace std::chrono_literals;

struct Worker : Handshake::Member {
  long frame = 0;
  long moves = 0;  // How often a collection has added 1000 to that.
};

struct World {
  volatile std::uint8_t flag = 0;
  steps::Protocol protocol = steps::stopping_protocol();
  Handshake handshake{flag, protocol};
  bool stops_others = true;
  long collections = 0;

  void join(Worker& self) {
    handshake.lock(self);
    handshake.unlock(self);
  }

  void leave(Worker& self) {
    handshake.lock(self);
    handshake.unlock_and_leave(self);
  }

  void poll(Worker& self) {
    if (__atomic_load_n(&flag, __ATOMIC_RELAXED) == 0 || !handshake.is_asking()) return;
    handshake.answer_poll(self);
  }

  void block(Worker& self) {
    handshake.step_out(self);
    std::this_thread::yield();
    handshake.step_in(self);
  }

  void collect(Worker& self) {
    handshake.lock(self);
    if (stops_others) {
      EXPECT_EQ(handshake.stop_others(self, 1h), nullptr);
    }
    for (Handshake::Member* member : handshake.members()) {
      static_cast<Worker*>(member)->frame += 1000;
      ++static_cast<Worker*>(member)->moves;
    }
    ++collections;
    handshake.release_others(self);
    handshake.unlock(self);
  }

  // A thread comes and goes ten times. Returns how many collections it made.
  long live(unsigned seed) {
    constexpr long steps = 300;
    std::minstd_rand random(seed);
    long made = 0;
    for (int life = 0; life < 10; ++life) {
      Worker self;
      join(self);
      for (long step = 0; step < steps; ++step) {
        ++self.frame;
        const auto choice = random() % 16;
        if (choice == 0) {
          collect(self);
          ++made;
        } else if (choice < 4) {
          block(self);
        } else {
          poll(self);
        }
      }
      leave(self);
      EXPECT_EQ(self.frame, steps + 1000 * self.moves);
    }
    return made;
  }

  void run_four_threads() {
    std::atomic<long> made = 0;
    std::array<std::thread, 4> threads;
    for (unsigned i = 0; i < threads.size(); ++i) {
      threads[i] = std::thread([&, i] { made += live(i + 1); });
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(collections, made);
    EXPECT_TRUE(handshake.members().empty());
    EXPECT_TRUE(flag == 0);
  }
};

TEST(Handshake, StopsThreadsThatPollBlockComeAndGo) { World().run_four_threads(); }

// The two threads take turns by a relaxed atomic, which orders nothing else.
TEST(Handshake, DISABLED_RacesWithoutStopping) {
  World world;
  world.stops_others = false;
  Worker worker;
  std::atomic<bool> has_worked = false;
  std::thread thread([&] {
    world.join(worker);
    ++worker.frame;
    has_worked.store(true, std::memory_order_relaxed);
  });
  while (!has_worked.load(std::memory_order_relaxed)) std::this_thread::yield();
  Worker asker;
  world.collect(asker);
  thread.join();
}

// In these two, one thread plays both parts.

TEST(Handshake, NamesAThreadThatDoesNotAnswer) {
  World world;
  Worker asker;
  Worker deaf;
  world.join(deaf);
  world.handshake.lock(asker);
  EXPECT_EQ(world.handshake.stop_others(asker, 1ms), &deaf);
  world.handshake.release_others(asker);
  world.handshake.unlock(asker);
}

TEST(Handshake, DoesNotWaitForAThreadThatSteppedOut) {
  World world;
  Worker asker;
  Worker reader;
  world.join(reader);
  world.handshake.step_out(reader);
  world.collect(asker);
  EXPECT_EQ(reader.moves, 1);
  EXPECT_EQ(world.handshake.time_to_safepoint(reader), Clock::duration::zero());
}

}  // namespace
}  // namespace rootwalk::runtime
