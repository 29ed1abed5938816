#pragma once

/// Prints what a checked launch costs the host, and returns whether it met its target. Throws
/// gpuvet::Error.
bool measure_launches();
