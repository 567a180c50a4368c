#pragma once

namespace ferry::observe {

// Subscribes the listeners that the environment asks for. Called once, before the first event.
void startListeners();

} // namespace ferry::observe
