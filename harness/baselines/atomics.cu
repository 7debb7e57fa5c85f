// The two textbook sums by unsorted key: one global atomic per item, and a privatized table in shared memory.
// Both accumulate in the result type, so an f32 sum may miss the accuracy bound.
#include <bit>

#include "baselines/helpers.hpp"

namespace segkit::harness {
namespace {

bool supports_atomic_sum(const Shape& shape) {
  return is_basic_shape(shape) && shape.op == Op::sum && !shape.deterministic;
}

/// Clears the results, then calls `visitor` with typed pointers to the keys, the values and the results.
template <class Visitor>
Status launch_atomic_sum(const Problem& problem, Stream stream, const Visitor& visitor) {
  const Shape& shape = problem.shape;
  const size_t bytes = static_cast<size_t>(shape.num_keys) * size_of(get_result_dtype(shape.op, shape.dtype));
  SEGKIT_TRY(to_status(cudaMemsetAsync(problem.out_values, 0, bytes, stream)));
  return to_status(visit_value_type(shape.dtype, [&](auto value) {
    using Value = decltype(value);
    // The only 64-bit integer that `atomicAdd` takes. A signed sum has the same bits.
    using Sum = std::conditional_t<std::is_integral_v<Value>, unsigned long long, Value>;
    return visit_index_type(shape.index, [&](auto key) {
      visitor(static_cast<const decltype(key)*>(problem.keys), static_cast<const Value*>(problem.values),
              static_cast<Sum*>(problem.out_values));
      return cudaGetLastError();
    });
  }));
}

template <class Key, class Value, class Sum>
__global__ void global_atomic_sum_kernel(const Key* keys, const Value* values, int64_t item_count,
                                         Sum* sums) {
  const int64_t item = get_grid_thread();
  if (item < item_count) atomicAdd(sums + keys[item], static_cast<Sum>(values[item]));
}

Status launch_global_atomics(const Problem& problem, Workspace /*workspace*/, Stream stream) {
  const int64_t item_count = problem.shape.items;
  return launch_atomic_sum(problem, stream, [&](auto keys, auto values, auto sums) {
    global_atomic_sum_kernel<<<get_block_count(item_count), helper_threads, 0, stream>>>(keys, values,
                                                                                         item_count, sums);
  });
}

constexpr int table_block_size = 1024;
constexpr int table_vector_width = 4;
constexpr int table_tile_size = table_block_size * table_vector_width;
/// The fastest of 16 to 112 KiB on an H200. Two blocks with such a table fit on one SM.
constexpr int64_t max_replicated_table_bytes = 64 << 10;

template <class T>
struct alignas(16) TableVector {
  T items[table_vector_width];
};

/// The table has `replica_count` interleaved replicas, a power of two. Adjacent threads use different
/// replicas, which spreads the atomics on one key over addresses and banks.
template <class Key, class Value, class Sum>
__global__ __launch_bounds__(table_block_size) void shared_table_sum_kernel(const Key* __restrict__ keys,
                                                                            const Value* __restrict__ values,
                                                                            int64_t item_count, int key_count,
                                                                            int replica_count, Sum* sums) {
  extern __shared__ uint64_t shared_words[];
  auto* table = reinterpret_cast<Sum*>(shared_words);
  const int thread = threadIdx.x;
  const int table_size = key_count * replica_count;
  for (int index = thread; index < table_size; index += table_block_size) table[index] = 0;
  __syncthreads();  // The table is cleared before the first atomic.

  Sum* replica = table + (thread & (replica_count - 1));
  const int64_t first = (int64_t{blockIdx.x} * table_block_size) + thread;
  const int64_t stride = int64_t{gridDim.x} * table_block_size;
  const bool is_aligned = (reinterpret_cast<uintptr_t>(keys) | reinterpret_cast<uintptr_t>(values)) % 16 == 0;
  const int64_t vector_count = is_aligned ? item_count / table_vector_width : 0;
  for (int64_t vector = first; vector < vector_count; vector += stride) {
    const auto thread_keys = reinterpret_cast<const TableVector<Key>*>(keys)[vector];
    const auto thread_values = reinterpret_cast<const TableVector<Value>*>(values)[vector];
#pragma unroll
    for (int i = 0; i < table_vector_width; ++i)
      atomicAdd(replica + thread_keys.items[i] * replica_count, static_cast<Sum>(thread_values.items[i]));
  }
#pragma unroll 4
  for (int64_t item = (vector_count * table_vector_width) + first; item < item_count; item += stride)
    atomicAdd(replica + keys[item] * replica_count, static_cast<Sum>(values[item]));

  // Up to 32 lanes reduce the replicas of one key, into the first replica.
  __syncthreads();  // All atomics on the table are complete.
  const int group_size = min(replica_count, 32);
  for (int first_key = 0; first_key < key_count; first_key += table_block_size / group_size) {
    const int key = first_key + thread / group_size;
    Sum sum = 0;
    for (int index = thread % group_size; key < key_count && index < replica_count; index += group_size)
      sum += table[key * replica_count + index];
    for (int offset = group_size / 2; offset > 0; offset /= 2) sum += __shfl_down_sync(~0U, sum, offset);
    if (thread % group_size == 0 && key < key_count) table[key * replica_count] = sum;
  }
  __syncthreads();  // The first replica is complete.
  for (int key = thread; key < key_count; key += table_block_size) {
    if (const Sum sum = table[key * replica_count]; sum != 0) atomicAdd(sums + key, sum);
  }
}

int get_device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

int64_t get_replica_bytes(const Shape& shape) {
  return shape.num_keys * static_cast<int64_t>(size_of(get_result_dtype(shape.op, shape.dtype)));
}

bool supports_shared_table(const Shape& shape) {
  return supports_atomic_sum(shape) && shape.num_keys > 0 &&
         get_replica_bytes(shape) <= get_device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
}

Status launch_shared_table(const Problem& problem, Workspace /*workspace*/, Stream stream) {
  const Shape& shape = problem.shape;
  const int64_t replica_bytes = get_replica_bytes(shape);
  // 1 KiB of each block's shared memory is reserved by the driver.
  const int64_t bytes_for_two_blocks =
      get_device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / 2 - 1024;
  const int64_t blocks_per_sm = replica_bytes <= bytes_for_two_blocks ? 2 : 1;
  const int64_t block_count = std::min((shape.items + table_tile_size - 1) / table_tile_size,
                                       blocks_per_sm * get_device_attribute(cudaDevAttrMultiProcessorCount));
  // A table with more entries than the block has items takes longer to clear and flush than it saves.
  const int64_t max_replica_count =
      std::min(std::min(bytes_for_two_blocks, max_replicated_table_bytes) / replica_bytes,
               shape.items / block_count / shape.num_keys);
  const int replica_count =
      std::bit_floor<uint64_t>(std::clamp<int64_t>(max_replica_count, 1, table_block_size));
  const auto shared_bytes = static_cast<int>(replica_bytes * replica_count);

  return launch_atomic_sum(
      problem, stream,
      [&]<class Key, class Value, class Sum>(const Key* keys, const Value* values, Sum* sums) {
        const auto kernel = shared_table_sum_kernel<Key, Value, Sum>;
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
        kernel<<<block_count, table_block_size, shared_bytes, stream>>>(keys, values, shape.items,
                                                                        shape.num_keys, replica_count, sums);
      });
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated list of baselines calls it.
std::vector<Implementation> make_atomics_baselines() {
  const auto get_workspace_bytes = [](const Shape&) { return size_t{0}; };
  const Info global{"plain_atomics", "One atomicAdd for each item", 0, false, false};
  const Info shared{"shared_table", "A replicated table in each block's shared memory", 0, false, false};
  return {{{"scatter_reduce", global, supports_atomic_sum, get_workspace_bytes, launch_global_atomics},
           Role::baseline},
          {{"scatter_reduce", shared, supports_shared_table, get_workspace_bytes, launch_shared_table},
           Role::baseline}};
}

}  // namespace segkit::harness
