// Gives CMake a target to build precompiled.h for.
