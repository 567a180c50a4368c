#pragma once

namespace ferry::tool {

// Lists each plugin's devices, or the reason why it has none.
void printDevices();

} // namespace ferry::tool
