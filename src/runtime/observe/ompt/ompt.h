// The device half of the OpenMP tool interface. libomp finds and starts the tool; Ferry asks it for the callbacks.
// Call both functions with no lock held: they run the tool's code, which may call OpenMP routines.
#pragma once

namespace ferry::observe::ompt {

// The first call looks for a tool. `hostNumber` gives the initial device's number.
void libraryRegistered(int (*hostNumber)());
// When the last library goes, which at exit is just before libomp ends the tool, the tool sees the devices finalised.
void libraryUnregistered();

} // namespace ferry::observe::ompt
