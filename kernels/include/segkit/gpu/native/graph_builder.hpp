// Builds a linear CUDA graph node by node. It does not use stream capture, because `cudaDeviceSynchronize`
// fails in every other host thread while a capture is active.
#pragma once

#include <cuda_runtime.h>

#include "segkit/gpu/common.hpp"

namespace segkit::inline native::gpu {

/// During its lifetime, this host thread's launches and memsets are added to `graph` instead of a stream.
class GraphBuilder {
 public:
  static inline thread_local GraphBuilder* current = nullptr;

  /// `memset_kernel` takes the arguments of `add_memset`, and sets one byte per thread.
  GraphBuilder(cudaGraph_t graph, void* memset_kernel) : graph_(graph), memset_kernel_(memset_kernel) {
    current = this;
  }
  GraphBuilder(const GraphBuilder&) = delete;
  GraphBuilder& operator=(const GraphBuilder&) = delete;
  ~GraphBuilder() { current = nullptr; }

  cudaError_t add_memset(void* memory, uint8_t byte, size_t bytes) {
    constexpr int threads = 256;
    void* arguments[] = {static_cast<void*>(&memory), &byte, &bytes};
    const cudaError_t error =
        add_kernel(memset_kernel_, {static_cast<int64_t>((bytes - 1) / threads) + 1, threads}, arguments);
    allows_programmatic_edge_ = false;  // As in a stream, no kernel may overlap a memset.
    return error;
  }

  cudaError_t add_kernel(void* kernel, LaunchConfig config, void** arguments) {
    cudaGraphNodeParams node{};
    node.type = cudaGraphNodeTypeKernel;
    node.kernel.func = kernel;
    node.kernel.gridDim = dim3(config.blocks);
    node.kernel.blockDim = dim3(config.threads);
    node.kernel.sharedMemBytes = config.shared_bytes;
    node.kernel.kernelParams = arguments;
    cudaGraphEdgeData edge{};
    if (config.programmatic_launch && allows_programmatic_edge_) {
      edge.from_port = cudaGraphKernelNodePortProgrammatic;
      edge.type = cudaGraphDependencyTypeProgrammatic;
    }
    cudaGraphNode_t previous = last_node_;
    allows_programmatic_edge_ = true;
    return cudaGraphAddNode(&last_node_, graph_, &previous, &edge, previous == nullptr ? 0 : 1, &node);
  }

 private:
  cudaGraph_t graph_;
  void* memset_kernel_;
  cudaGraphNode_t last_node_ = nullptr;
  bool allows_programmatic_edge_ = false;
};

}  // namespace segkit::inline native::gpu
