#ifndef BASE_VECTORISED_H
#define BASE_VECTORISED_H

/* Compiles a static function for each instruction set. The build fuses no product with a sum, so all round
 * alike. */
#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

#endif
