#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "quell/simd/instruction_set.hpp"

namespace quell::inline QUELL_ISA::detail {

/// One constant Table for each key in use, so that hundreds of streams share it in memory and in cache. For set-up
/// code: it locks and allocates.
template <class Table, class Key>
std::shared_ptr<const Table> shared_table(const Key& key) {
  static std::mutex mutex;
  static std::vector<std::pair<Key, std::weak_ptr<const Table>>> tables;

  const std::lock_guard lock(mutex);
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
