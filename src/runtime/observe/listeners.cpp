#include "observe/listeners.h"

#include "observe/trace/trace.h"

namespace ferry::observe {

void startListeners() { trace::start(); }

} // namespace ferry::observe
