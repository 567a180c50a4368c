// {fmt}'s compiled part. Distributions ship it only as a shared library, which programs should not have to load.
#include <fmt/format-inl.h>
