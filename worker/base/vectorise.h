#pragma once

// Compiles a function once for each instruction set; the loader picks the widest that the processor has.
// Every aarch64 processor has NEON, so one build serves there. Under ThreadSanitizer the loader's choice
// would crash, since it runs before the sanitizer starts.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(CLEANSWEEP_TSAN)
#define WORKER_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WORKER_VECTORISED
#endif

// Forces inlining, so that the function is compiled for its caller's instruction set.
#define WORKER_INLINE [[gnu::always_inline]] inline
