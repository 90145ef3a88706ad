#ifndef FLOATS_VECTORS_H
#define FLOATS_VECTORS_H

/* Compiles a function for each instruction set. None of these fuses a product with a sum, so all round alike.
 */
#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

#endif
