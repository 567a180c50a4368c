#include "observe/listeners.h"

#include "observe/analysis_listeners.h"
#include "observe/trace/trace.h"

namespace ferry::observe {

void startListeners() {
  trace::start();
  startAnalysis();
}

} // namespace ferry::observe
