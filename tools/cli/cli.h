/* The frame of the command line. A command is a table of parameters and one function. Parsing, --help, the
 * man page and shell completion all come from that table. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <synpack/synpack.h>

typedef enum parameter_kind {
    FLAG,
    TEXT,
    INPUT_FILE,
    OUTPUT_FILE, /* refused if it is also an input, or another output */
    INTEGER,     /* from min to max */
    REAL,        /* finite and not negative; at most max, unless that is 0 */
    CHOICE
} parameter_kind;

/* An option, or an operand. */
typedef struct cli_parameter {
    const char *name;  /* "output" for --output; in capitals for an operand */
    const char *value; /* what help calls an option's value, such as "IMAGE" */
    const char *help;
    uint64_t min, max;
    const char *const *choices; /* ends with NULL */
    parameter_kind kind;
    char letter;
    bool operand;  /* given by position, and always required */
    bool required; /* for an option */
    bool repeats;
} cli_parameter;

typedef struct call call;

typedef struct command {
    const char *name;
    const char *summary;     /* a phrase in lower case, for the list of commands */
    const char *description; /* whole sentences */
    const char *example;     /* one or more lines, each a whole call */
    /* Ends with an empty one. */
    const cli_parameter *parameters;
    /* On failure the frame prints err, and exits with 1. */
    bool (*run)(const call *args, spk_error *err);
} command;

#define THREADS_PARAMETER                                                                                    \
    {                                                                                                        \
        .name = "threads", .letter = 'j', .kind = INTEGER, .value = "N", .min = 1, .max = 1024,              \
        .help = "threads to use (default: one per processor); results never depend on it"                    \
    }

#define JSON_PARAMETER                                                                                       \
    {                                                                                                        \
        .name = "json", .kind = FLAG, .help = "print JSON in place of text"                                  \
    }

/* Arguments, by their parameter's name. All were checked against the table before the command runs. */
size_t argument_count(const call *args, const char *name);
/* NULL if it was not given. */
const char *argument_text(const call *args, const char *name);
/* For a parameter that repeats; NULL past the last. */
const char *argument_text_at(const call *args, const char *name, size_t index);
/* An INTEGER's value, or a CHOICE's index. */
uint64_t argument_integer(const call *args, const char *name, uint64_t absent);
double argument_real(const call *args, const char *name, double absent);

static inline bool argument_given(const call *args, const char *name)
{
    return argument_count(args, name) > 0;
}

/* Reads a whole number in decimal, for values with several, such as CHIP:CORE. Returns what follows
 * it, or NULL. */
const char *parse_integer(const char *text, uint64_t *value);

/* For what the table cannot say, such as options that exclude each other. Exits with 2. */
__attribute__((format(printf, 2, 3))) _Noreturn void wrong_call(const call *args, const char *format, ...);

/* Has --threads if the command takes it, shows progress on a terminal, and cancels on Ctrl-C. */
const spk_job *call_job(const call *args);

/* Monotonic, from any start. */
double clock_seconds(void);

/* Standard output and standard error. The frame reports a failed write to standard output, also one by
 * printf. Users' text must not go through printf. */
spk_sink standard_output(void);
spk_sink standard_error(void);
/* Standard output, unless an output file of the call goes there, as with -o /dev/stdout. */
spk_sink summary_sink(const call *args);

/* Both return false. The second puts a file's name in front of a failure that does not name it. */
__attribute__((format(printf, 3, 4))) bool fail(spk_error *err, spk_status status, const char *format, ...);
bool fail_in(spk_error *err, const char *path);

#endif
