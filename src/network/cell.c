#include "network/cell.h"

#include <stddef.h>

#define AT(field) offsetof(spk_cell, field)

const cell_parameter_kind cell_parameters[CELL_PARAMETERS] = {
    [TAU_M] = {"tau_m", AT(tau_m), 20, true},
    [CM] = {"cm", AT(cm), 1, true},
    [V_REST] = {"v_rest", AT(v_rest), -65, false},
    [V_RESET] = {"v_reset", AT(v_reset), -65, false},
    [V_THRESH] = {"v_thresh", AT(v_thresh), -50, false},
    [TAU_REFRAC] = {"tau_refrac", AT(tau_refrac), 0.1, false},
    [I_OFFSET] = {"i_offset", AT(i_offset), 0, false},
    [V_START] = {"v", AT(v), 0, false}, /* falls back on v_rest */
    [TAU_SYN_E] = {"tau_syn_E", AT(tau_syn_E), 5, true},
    [TAU_SYN_I] = {"tau_syn_I", AT(tau_syn_I), 5, true},
};
