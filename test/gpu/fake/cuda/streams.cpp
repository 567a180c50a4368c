#include "cuda/driver.h"

#include <utility>

namespace fake::cuda {
namespace {

// Runs the stream up to a position, or as far as it goes without waiting.
bool advance(Stream &stream, std::uint64_t position) {
  while (stream.completed < position && stream.context->fault == CUDA_SUCCESS) {
    if (std::exchange(stream.busy, true)) return false;
    bool done = false;
    try {
      done = stream.jobs.front()();
    } catch (const Misuse &misuse) {
      reportMisuse("queued work", misuse);
      stream.context->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    }
    stream.busy = false;
    if (!done) break;
    stream.jobs.pop_front();
    ++stream.completed;
  }
  return stream.completed >= position || stream.context->fault != CUDA_SUCCESS;
}

// A real wait fails only when the context is lost.
template <class Body> CUresult waitingCall(const char *name, Body body) {
  return enter(name, CUDA_ERROR_INVALID_VALUE, [&] {
    if (driver().shutDown) return CUDA_ERROR_DEINITIALIZED;
    const auto [stream, position, blocks] = body();
    if (!stream) return CUDA_SUCCESS;
    if (stepFails(name)) stream->context->fault = CUDA_ERROR_UNKNOWN;
    if (!blocks && stream->completed < position && stream->context->fault == CUDA_SUCCESS &&
        (!std::exchange(stream->polled, true) || !advance(*stream, position)))
      return CUDA_ERROR_NOT_READY;
    while (!advance(*stream, position)) letOthersRun();
    return stream->context->fault;
  });
}

} // namespace

Stream &currentStream(CUstream handle) {
  Stream &stream = *driver().streams[bits(handle)];
  require(stream.context == &current(), "the stream is another context's", CUDA_ERROR_INVALID_HANDLE);
  return stream;
}

void enqueue(Stream &stream, Job job) {
  stream.jobs.push_back(std::move(job));
  ++stream.submitted;
  stream.polled = false;
}

} // namespace fake::cuda

using namespace fake;
using namespace fake::cuda;

CUresult cuStreamCreate(CUstream *handle, unsigned flags) {
  return callInContext(__func__, [&] {
    require(flags == CU_STREAM_NON_BLOCKING, "the stream would wait for the program's default stream");
    *handle = handleOf<CUstream>(driver().streams.add(std::make_shared<Stream>(Stream{&current()})));
  });
}

CUresult cuStreamDestroy(CUstream handle) {
  return releasingCall(__func__, [&] {
    const Stream &stream = *driver().streams[bits(handle)];
    require(stream.jobs.empty() || stream.context->fault != CUDA_SUCCESS, "nobody will wait for the stream's work");
    driver().streams.remove(bits(handle));
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return waitingCall(__func__, [&] {
    const auto stream = driver().streams[bits(handle)];
    return std::tuple(stream, stream->submitted, true);
  });
}

CUresult cuStreamQuery(CUstream handle) {
  return waitingCall(__func__, [&] {
    const auto stream = driver().streams[bits(handle)];
    return std::tuple(stream, stream->submitted, false);
  });
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void *data) {
  return callInContext(__func__, [&] {
    enqueue(currentStream(handle), [=] {
      const Unlocked unlocked;
      return function(data), true;
    });
  });
}

CUresult cuEventCreate(CUevent *handle, unsigned) {
  return callInContext(__func__, [&] { *handle = handleOf<CUevent>(driver().events.add({&current()})); });
}

CUresult cuEventDestroy(CUevent handle) {
  return releasingCall(__func__, [&] { driver().events.remove(bits(handle)); });
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
  return call(__func__, [&] {
    Event &event = driver().events[bits(handle)];
    event.stream = driver().streams[bits(stream)];
    require(event.context == event.stream->context, "the event is another context's", CUDA_ERROR_INVALID_HANDLE);
    event.position = event.stream->submitted;
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return waitingCall(__func__, [&] {
    const Event &event = driver().events[bits(handle)];
    return std::tuple(event.stream, event.position, true);
  });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent handle, unsigned) {
  return call(__func__, [&] {
    const Event event = driver().events[bits(handle)];
    enqueue(*driver().streams[bits(stream)], [=] { return !event.stream || advance(*event.stream, event.position); });
  });
}
