#pragma once

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "quell/simd/instruction_set.hpp"

namespace quell::inline QUELL_ISA::detail {

/// One constant Table for each key in use, so that streams share it in memory and in cache. For set-up code: it
/// allocates.
///
/// A thread that finds another in here makes a table of its own. So none waits, and no mutex is needed, which a
/// microcontroller's standard library lacks.
template <class Table, class Key>
std::shared_ptr<const Table> shared_table(const Key& key) {
  static std::atomic_flag busy;
  static std::vector<std::pair<Key, std::weak_ptr<const Table>>> tables;

  if (busy.test_and_set(std::memory_order_acquire)) return std::make_shared<const Table>(key);
  struct Leave {
    ~Leave() { busy.clear(std::memory_order_release); }
  } const leave;

  std::erase_if(tables, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& [known, table] : tables) {
    if (!(known == key)) continue;
    if (auto alive = table.lock()) return alive;
  }
  auto table = std::make_shared<const Table>(key);
  tables.emplace_back(key, table);
  return table;
}

}  // namespace quell::inline QUELL_ISA::detail
