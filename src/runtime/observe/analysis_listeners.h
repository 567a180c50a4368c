#pragma once

namespace ferry::observe {

// Subscribes the checker and the profiler, where the environment asks for them.
void startAnalysis();

} // namespace ferry::observe
