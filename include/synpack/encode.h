/* The encoders and the layout alone, for frontends that have lists or a partition of their own.
 * docs/encoders.md explains them. */
#ifndef SYNPACK_ENCODE_H
#define SYNPACK_ENCODE_H

#include <synpack/inspect.h>
#include <synpack/map.h>

SPK_BEGIN_DECLS

enum { SPK_MAX_LIST_SYNAPSES = 65536 };

/* Such as "runlength"; NULL past the last. The string is static. */
SPK_API const char *spk_encoder_name(spk_encoder encoder);

/* What one spike does on one core. Zeros are the defaults. The arrays have one axis and one length, but a
 * single number may stand for any but the ids. */
typedef struct spk_list_spec {
    spk_array ids;     /* compartment = index_offset + id * (index_mult + 1); strictly ascending if classic */
    spk_array weights; /* each delivers floor(weight * 2^weight_exp) */
    spk_array delays;  /* may be absent */
    spk_array kernel_ids; /* may be absent; the caller's labels, which come back with the synapses */
    uint32_t index_offset, index_mult;
    int32_t weight_exp;
    bool soft_reset; /* a mark for the entries; formats that differ in it stay apart */
    /* The optimal encoder ignores the rest. */
    bool shared_sign;
    uint32_t weight_bits;        /* 1 to 6, or 8; 0 means 8 */
    uint32_t delay_bits;         /* 0, or 3 to 6 */
    uint32_t max_entry_synapses; /* 0 means 60 */
} spk_list_spec;

typedef struct spk_synapse {
    uint16_t index;       /* as it is stored: the index, the skip or the place in the entry, by compression */
    uint16_t compartment; /* counted from the axon's base */
    int16_t weight;       /* as it is delivered; 0 for a filler */
    uint8_t delay;
    int32_t kernel_id; /* that of the list's last synapse to this compartment; 0 for a filler */
} spk_synapse;

typedef struct spk_entry {
    spk_format format;
    bool soft_reset;
    uint16_t prefix;
    uint32_t bits;
    uint32_t synapse_count;
    const spk_synapse *synapses;
} spk_entry;

typedef struct spk_list {
    uint32_t bits;  /* of the entries */
    uint32_t words; /* with the closing count; an axon runs at most SPK_MAX_LIST_WORDS */
    uint32_t entry_count;
    const spk_entry *entries;
} spk_list;

/* Encodes a list with no limit on formats. An error names the element, such as "ids[3]". */
SPK_API spk_list *spk_list_encode(const spk_list_spec *spec, spk_encoder encoder, spk_error *err);
/* Decodes the list that starts at this word of a core. Kernel ids and soft-reset marks are not stored. */
SPK_API spk_list *spk_core_decode_list(const spk_core *core, uint32_t word, spk_error *err);
/* Encodes the lists of one core with at most max_formats formats among them (0 means 15), or fails with
 * SPK_NO_FIT. Returns an array of `count` lists. The optimal encoder needs no more than 2 formats, but the
 * lists must agree in soft_reset. */
SPK_API spk_list *spk_lists_encode(const spk_list_spec *specs, size_t count, spk_encoder encoder,
                                   uint32_t max_formats, spk_error *err);
/* For all three. */
SPK_API void spk_list_free(spk_list *list);

/* Widens formats until at most `limit` different ones are left, or fails with SPK_NO_FIT and changes none.
 * soft_reset is NULL, or has a mark for each. */
SPK_API bool spk_formats_merge(spk_format *formats, const bool *soft_reset, size_t count, uint32_t limit,
                               spk_error *err);

/* Reads a JSON file of lists and encodes them. With SPK_SHOW_JSON, gives the sink the file again with each
 * list's entries and words; otherwise tables of them, and every encoder's total, or with SPK_SHOW_BRIEF only
 * that. Writes nothing if a list is wrong. */
SPK_API bool spk_lists_show_file(const char *path, unsigned style, spk_sink sink, const spk_job *job,
                                 spk_error *err);

/* One list for each member of a source population. The lists may be an encoder's, or the caller's own: only
 * their entries' formats, marks and prefixes and their synapses' indices, weights and delays are read. */
typedef struct spk_synapse_group {
    uint32_t list_count;
    const spk_list *lists;
} spk_synapse_group;

/* Sources that use a synapse group, one for each of its lists. */
typedef struct spk_axon_group {
    uint32_t synapse_group;
    uint32_t base;
    uint32_t source_count;
    const uint32_t *source_ids;     /* NULL means 0, 1, ... */
    const uint32_t *multiplicities; /* the cores that each source reaches; NULL means 1 */
} spk_axon_group;

typedef struct spk_partition {
    uint32_t chip, core;
    uint32_t max_formats; /* 0 means 15 */
    uint32_t synapse_group_count, axon_group_count;
    const spk_synapse_group *synapse_groups;
    const spk_axon_group *axon_groups;
} spk_partition;

/* How a source reaches the core. */
typedef struct spk_source_axon {
    uint32_t source_id;
    uint32_t atom;
    spk_output_axon axon;
} spk_source_axon;

/* The atoms that an input axon receives: from first up to end. */
typedef struct spk_atom_range {
    uint16_t first, end;
} spk_atom_range;

typedef struct spk_layout {
    spk_core core;                        /* its delay bits, formats, memory and input axons */
    bool soft_reset[SPK_MAX_FORMATS];     /* by format */
    const spk_atom_range *atoms;          /* by input axon */
    const spk_source_axon *const *tables; /* the input-axon table, by axon group and source */
} spk_layout;

/* Merges the formats and lays the groups out. Fails with SPK_NO_FIT if a core cannot hold them. */
SPK_API spk_layout *spk_partition_lay_out(const spk_partition *partition, spk_error *err);
SPK_API void spk_layout_free(spk_layout *layout);

typedef struct spk_flat_row {
    uint16_t index;   /* before the format's offset and multiplier */
    int16_t weight;   /* as it is delivered */
    int16_t mantissa; /* the same before the format's exponent */
    uint8_t delay;
    uint8_t format_id; /* the core's format i, from 0, has the ids 2i + 1 and 2i + 2 */
} spk_flat_row;

typedef struct spk_flat_axon {
    uint32_t pointer; /* a row */
    uint32_t list_count;
    const uint32_t *lengths; /* in rows, by atom; each list follows the one before */
} spk_flat_axon;

/* A core as NxSDK takes it: a row per synapse, where an entry ends only when the format id changes. */
typedef struct spk_flat {
    uint32_t format_count, row_count, axon_count;
    spk_format formats[SPK_MAX_FLAT_FORMATS];
    const spk_flat_row *rows;
    const spk_flat_axon *axons; /* by input axon */
} spk_flat;

/* atoms has a range for each input axon, since only the senders know them. Fails with SPK_NO_FIT if the core
 * has more than SPK_MAX_FLAT_FORMATS. */
SPK_API spk_flat *spk_core_flatten(const spk_core *core, const spk_atom_range *atoms, spk_error *err);
/* The same for a core of an image. Loads every other core too, to find the atoms. */
SPK_API spk_flat *spk_image_flatten_core(const spk_image *image, uint32_t index, const spk_job *job,
                                         spk_error *err);
SPK_API void spk_flat_free(spk_flat *flat);

/* The flat view of `count` cores from index `first` on, as text or with SPK_SHOW_JSON. */
SPK_API bool spk_image_show_flat(const spk_image *image, uint32_t first, uint32_t count, unsigned style,
                                 spk_sink sink, const spk_job *job, spk_error *err);

SPK_END_DECLS

#endif
