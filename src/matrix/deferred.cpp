#include "matrix/deferred.h"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/error.h"

namespace clstats {
namespace {

// Settling this much takes longer than finding out whether it is garbage.
constexpr Size kWorthCollecting = 256 * kMiB;

// Sets a flag while it lives.
class Raised {
 public:
  explicit Raised(bool& flag) : flag_(flag) { flag_ = true; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { flag_ = false; }

 private:
  bool& flag_;
};

using Storages = std::vector<std::weak_ptr<Storage>>;

// Every deferred storage that is not lazy, oldest first.
Storages& waiting() {
  static auto* all = new Storages;
  return *all;
}

bool is_finished(const std::weak_ptr<Storage>& entry) {
  const std::shared_ptr<Storage> storage = entry.lock();
  return !storage || !storage->deferred;
}

// Drops finished entries whenever the list is full, which keeps the cost of adding constant.
void enlist(Storages& list, const Matrix& x) {
  if (list.size() == list.capacity()) {
    list.erase(std::remove_if(list.begin(), list.end(), is_finished), list.end());
    list.reserve(2 * list.size());
  }
  list.emplace_back(x.shared_storage());
}

template <typename Wanted>
void settle_those(const Storages& list, const Wanted& wanted) {
  // Of a copy, because settling may add to the list.
  for (const std::weak_ptr<Storage>& entry : Storages(list)) {
    try {
      const std::shared_ptr<Storage> storage = entry.lock();
      if (storage && storage->deferred && !storage->settling && wanted(*storage))
        settle(Matrix(storage));
    } catch (const Error& error) {
      // The search for memory may have shown it to be garbage.
      if (error.kind() != ErrorKind::Memory || !is_finished(entry)) throw;
    }
  }
}

// The bytes of the inputs that the client has dropped, and that only deferred work keeps.
Size orphaned_bytes(const Storage& storage, std::set<const Storage*>& seen) {
  Size bytes = 0;
  for (const Matrix& input : storage.deferred->inputs()) {
    const Storage& source = input.storage();
    if (!seen.insert(&source).second) continue;
    if (source.deferred) {
      bytes += orphaned_bytes(source, seen);
    } else if (source.handles == 0 && source.kind.place == storage.kind.place) {
      bytes += source.bytes();
    }
  }
  return bytes;
}

// Deferring must not cost memory. A result that keeps as much alive as it would take is settled.
void release_orphans() {
  static bool busy = false;
  if (busy) return;
  const Raised guard(busy);
  try {
    settle_those(waiting(), [](const Storage& storage) {
      std::set<const Storage*> seen;
      return storage.handles > 0 && orphaned_bytes(storage, seen) >= storage.bytes();
    });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Memory) throw;
  }
}

bool has_deferred_reader(const Storage& storage) {
  return !std::all_of(storage.readers.begin(), storage.readers.end(), is_finished);
}

}  // namespace

Matrix defer(Kind kind, Size rows, Size cols, Layout layout, std::shared_ptr<const Deferred> how) {
  Storage storage{kind, rows, cols, layout, {}, {}};
  if (!how->is_lazy()) require_possible(storage);
  storage.deferred = std::move(how);
  Matrix x(std::move(storage));
  if (is_lazy(x)) return x;

  // The pool says when device memory is short. Host memory is watched by the bytes deferred.
  static Size deferred_on_host = 0;
  kind.context->pool().after_full_collection = release_orphans;
  if (kind.place == Place::Host) deferred_on_host += x.storage().bytes();
  if (deferred_on_host > kWorthCollecting) {
    deferred_on_host = 0;
    release_orphans();
  }
  enlist(waiting(), x);
  for (const Matrix& input : x.storage().deferred->inputs()) enlist(input.storage().readers, x);
  return x;
}

Matrix share_lazy(const Matrix& x) {
  Matrix other = defer(x.kind(), x.rows(), x.cols(), x.storage().layout, x.storage().deferred);
  other.storage().bounds = x.storage().bounds;
  return other;
}

const Matrix& settle(const Matrix& x) {
  Storage& storage = x.storage();
  if (const std::shared_ptr<const Deferred> how = storage.deferred) {
    const Raised guard(storage.settling);
    storage.take_elements(how->compute(x.whole()).storage());
    storage.deferred = nullptr;
    if (how->is_lazy()) ++storage.writes;  // It is saved in another way now.
  }
  return x;
}

void settle_readers(Storage& storage) {
  if (storage.readers.empty()) return;
  if (storage.bytes() > kWorthCollecting && has_deferred_reader(storage))
    client().collect_garbage(false);
  settle_those(storage.readers, [](const Storage& /*reader*/) { return true; });
  storage.readers.clear();
}

// The ends of chains are nearly always wanted, so the device starts on those while the client finds
// out which of the steps before them have names.
void settle_reachable() {
  settle_those(waiting(), [](const Storage& storage) {
    return storage.handles > 0 && storage.evaluations == 0 && !has_deferred_reader(storage);
  });
  if (std::all_of(waiting().begin(), waiting().end(), is_finished)) return;
  client().collect_garbage(false);
  settle_those(waiting(), [](const Storage& storage) { return storage.handles > 0; });
}

}  // namespace clstats
