"""The public headers, restated for ctypes. A test holds every struct and prototype against them."""

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, Structure, c_char
from ctypes import c_bool as bool_
from ctypes import c_char_p as text
from ctypes import c_double as f64
from ctypes import c_float as f32
from ctypes import c_int as enum
from ctypes import c_int8 as i8
from ctypes import c_int16 as i16
from ctypes import c_int32 as i32
from ctypes import c_size_t as size
from ctypes import c_uint8 as u8
from ctypes import c_uint16 as u16
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from ctypes import c_void_p as address
from pathlib import Path
from typing import Any


def _load() -> ctypes.CDLL:
    """Like the program, keeps libgomp from spinning for long. It reads the environment as it is loaded."""
    is_ours = "OMP_WAIT_POLICY" not in os.environ and "GOMP_SPINCOUNT" not in os.environ
    if is_ours:
        os.environ["GOMP_SPINCOUNT"] = "2000"
    try:
        return ctypes.CDLL(str(Path(__file__).with_name("libsynpack.abi3.so")))
    finally:
        if is_ours:
            del os.environ["GOMP_SPINCOUNT"]


library = _load()

# OpenMP's idle threads do not survive a fork, and a child would wait for them for ever.
os.register_at_fork(before=lambda: library.omp_pause_resource_all(1))

CONSTANTS: dict[str, int] = {}


def constant(name: str, value: int) -> int:
    CONSTANTS[name] = value
    return value


def names(prefix: str, words: str) -> list[str]:
    """An enum that counts from 0, as the names of its values."""
    for value, word in enumerate(words.split()):
        constant(prefix + word.upper(), value)
    return words.split()


def struct(name: str, /, **fields: Any) -> Any:
    return type(name, (Structure,), {"_fields_": list(fields.items())})


def each(kind: Any, words: str) -> dict[str, Any]:
    return dict.fromkeys(words.split(), kind)


class shared(address):
    """An object that the call takes as const."""


class exclusive(address):
    """An object that the call changes."""


MAX_RANK = constant("SPK_MAX_RANK", 8)
SHOW_TEXT = constant("SPK_SHOW_TEXT", 0)
SHOW_JSON = constant("SPK_SHOW_JSON", 1)
SHOW_BRIEF = constant("SPK_SHOW_BRIEF", 2)
STATUSES = names("SPK_", "ok bad_input no_fit mismatch io_error no_memory cancelled overflow")
TYPES = names("SPK_", "absent int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64 distribution")
RESOURCES = names("SPK_", "compartments words input_axons output_slots formats profiles thresholds")
PROJECTIONS = names("SPK_PROJECTION_", "dense sparse one_to_one conv")
ENCODERS = names("SPK_ENCODER_", "optimal sparse runlength dense1 dense2")
ATTRIBUTES = names("SPK_", "poisson_hz start_voltage zero_mv voltage_mv current_na")
DISTRIBUTIONS = names("SPK_", "uniform normal lognormal")
CELLS = names("SPK_", "IF_curr_delta IF_curr_exp")
RULES = names("SPK_RULE_", "probability in_degree out_degree total")
FALLOFFS = names("SPK_FALLOFF_", "none gaussian exponential")
MAX_DIMENSIONS = constant("SPK_MAX_DIMENSIONS", 3)
RESOURCE_COUNT = constant("SPK_RESOURCE_COUNT", len(RESOURCES))

progress_function = CFUNCTYPE(bool_, address, text, u64, u64)
write_function = CFUNCTYPE(bool_, address, address, size)
note_function = CFUNCTYPE(None, address, text)

# fmt: off
error = struct("spk_error", status=enum, message=c_char * 1024)
job = struct("spk_job", threads=enum, progress=progress_function, context=address)
sink = struct("spk_sink", write=write_function, context=address)

array = struct("spk_array", data=address, type=enum, rank=u32, shape=u64 * MAX_RANK)
distribution = struct(
    "spk_distribution", type=enum, parameters=f64 * 2, factor=f64, **each(bool_, "has_low has_high"),
    **each(f64, "low high"))
cell = struct(
    "spk_cell", type=enum,
    **each(array, "tau_m cm v_rest v_reset v_thresh tau_refrac i_offset v tau_syn_E tau_syn_I"))
rule = struct(
    "spk_rule", type=enum, amount=f64, **each(bool_, "with_replacement no_self_connections"), falloff=enum,
    **each(f64, "falloff_length max_distance"), period=f64 * MAX_DIMENSIONS)
population_spec = struct(
    "spk_population_spec", name=text, rank=u32, shape=u64 * MAX_RANK,
    **each(bool_, "channels_first host soft_reset"),
    **each(array, "threshold current_decay voltage_decay refractory bias bias_exp rate"), names=POINTER(text),
    **each(array, " ".join(ATTRIBUTES)), cell=POINTER(cell), positions=array, dimensions=u32, spacing=f64)
projection_spec = struct(
    "spk_projection_spec", **each(text, "from to"), type=enum, weights=array, delays=array, weight_exp=i32,
    pre=array, post=array, stride=u32 * 2, dilation=u32 * 2, padding=u32 * 4, groups=u32, kernel=u32 * 2,
    same_padding=bool_, rule=POINTER(rule))
model = struct(
    "spk_model", name=text, dt_ms=f64, delays_in_steps=bool_, seed=u64, populations=POINTER(population_spec),
    population_count=size, projections=POINTER(projection_spec), projection_count=size)
network_info = struct(
    "spk_network_info", name=text, **each(u32, "populations projections neurons file_count"),
    files=POINTER(text), step_ms=f64, seed=u64)
values = struct("spk_values", values=POINTER(f32), count=u32)
population_info = struct(
    "spk_population_info", name=text, size=u32, rank=u32, shape=u32 * MAX_RANK, channels_first=bool_,
    host=bool_, names=POINTER(text), attributes=values * len(ATTRIBUTES))
projection_info = struct("spk_projection_info", **each(u32, "from to"), type=enum, weights=u32, max_delay=u32)
population_bits = struct("spk_population_bits", population=text, bits=u32)
MATRICES = names("SPK_MATRIX_", "none rows columns")
HEADERS = names("SPK_HEADER_", "auto yes no")
row_choice = struct("spk_row_choice", column=text, values=POINTER(text))
setting = struct("spk_setting", name=text, value=f64)
table_options = struct(
    "spk_table_options", **each(text, "source target weight delay"), ignored=POINTER(text),
    **each(row_choice, "inhibitory undirected only"), matrix=enum, header=enum, decimal_mark=c_char,
    exact_names=bool_, neuron=POINTER(setting), **each(text, "neurons neuron_column"))
read_options = struct(
    "spk_read_options", quantise=bool_, weight_bits=u32, dt=f64, soft_reset=bool_, note=note_function,
    note_context=address, population_bits=POINTER(population_bits), population_bits_count=size, decays=u32,
    table=table_options, hard_reset=bool_, framework=text, input_rank=u32, input_shape=u64 * MAX_RANK,
    calibration=array, test_inputs=array)
event_costs = struct(
    "spk_event_costs", **each(f64, "neuron spike message_out message_in synapse hop_x hop_y barrier"))
site = struct("spk_site", chip=u32, core=u32)
chip = struct(
    "spk_chip", name=text, **each(u32, "mesh_width mesh_height cores_per_tile"),
    capacity=u32 * RESOURCE_COUNT, **each(u32, "compressions weight_bits axon_types dead_core_count"),
    dead_cores=POINTER(site), ns=event_costs, pj=event_costs)
ANY = constant("SPK_ANY", 2**32 - 1)
home = struct("spk_home", **each(u32, "population neuron chip core compartment"))
map_options = struct(
    "spk_map_options", encoder=enum, **each(u32, "max_formats max_cores max_chips"), chip=POINTER(chip),
    assignment=address, assignment_count=size)

synapse_format = struct(
    "spk_format", **each(u8, "compression sign weight_bits"), weight_exp=i8,
    **each(u8, "delay_bits index_bits skip_bits index_offset index_mult"))
input_axon = struct("spk_input_axon", ptr=u16, length=u16, base=u8, type=u8)
output_axon = struct("spk_output_axon", chip=u32, axon=u16, core=u8, type=u8)
profile = struct(
    "spk_profile", threshold=u32, current_decay=u16, voltage_decay=u16, refractory=u8, soft_reset=bool_)
neuron = struct(
    "spk_neuron", **each(u32, "population neuron first_axon axon_count"), rate=f32, atom=u16, compartment=u16,
    bias=i16, bias_exp=u8, profile=u8)
core = struct(
    "spk_core", chip=u32, core=u8, delay_bits=u8, host=bool_,
    **each(u32, "format_count word_count input_axon_count output_axon_count profile_count neuron_count"),
    formats=POINTER(synapse_format), memory=POINTER(u64), input_axons=POINTER(input_axon),
    output_axons=POINTER(output_axon), profiles=POINTER(profile), neurons=POINTER(neuron), compartments=u32)

link = struct("spk_link", chip=u32, **each(u8, "from_x from_y to_x to_y"))
traffic = struct(
    "spk_traffic", rates=enum, **each(f64, "spikes messages off_chip_messages hops synaptic_operations"),
    busiest_link=link, link_messages=f64, link_ns=f64, busiest_core=u32,
    **each(f64, "core_operations core_ns synapse_pj neuron_pj mesh_pj energy_pj step_ns"),
    **each(f64, "steady_ns work_ns"), bottleneck=enum, barrier_ns=f64)
trade_point = struct("spk_trade_point", **each(u32, "budget cores chips"), per_step=traffic)
trade = struct("spk_trade", count=u32, points=trade_point * 72)
usage = struct("spk_usage", **each(u32 * RESOURCE_COUNT, "used available"))
summary = struct(
    "spk_summary", name=text, **each(u32, "populations cores chips host_blocks"),
    **each(u64, "neurons synapses messages off_chip_messages"), lower_bound=u32, bound_resource=enum,
    binding=enum, **each(u64 * RESOURCE_COUNT, "used available"), **each(text, "binding_from binding_to"),
    per_step=POINTER(traffic), budgeted=bool_, step_ms=f64, seed=u64, chip=POINTER(chip))
span = struct("spk_span", **each(u32, "population lowest highest count"))
core_info = struct(
    "spk_core_info", chip=u32, core=u8, delay_bits=u8, host=bool_, usage=usage, messages=u64,
    off_chip_messages=u64, **each(u32, "neuron_count span_count target_count"), spans=POINTER(span),
    targets=POINTER(u32))

list_spec = struct(
    "spk_list_spec", **each(array, "ids weights delays kernel_ids"), index_offset=u32, index_mult=u32,
    weight_exp=i32, soft_reset=bool_, shared_sign=bool_,
    **each(u32, "weight_bits delay_bits max_entry_synapses"))
synapse = struct("spk_synapse", index=u16, compartment=u16, weight=i16, delay=u8, kernel_id=i32)
entry = struct(
    "spk_entry", format=synapse_format, soft_reset=bool_, prefix=u16, bits=u32, synapse_count=u32,
    synapses=POINTER(synapse))
encoded_list = struct("spk_list", **each(u32, "bits words entry_count"), entries=POINTER(entry))
synapse_group = struct("spk_synapse_group", list_count=u32, lists=POINTER(encoded_list))
axon_group = struct(
    "spk_axon_group", **each(u32, "synapse_group base source_count"),
    **each(address, "source_ids multiplicities"))
partition = struct(
    "spk_partition", **each(u32, "chip core max_formats synapse_group_count axon_group_count"),
    synapse_groups=POINTER(synapse_group), axon_groups=POINTER(axon_group))
source_axon = struct("spk_source_axon", source_id=u32, atom=u32, axon=output_axon)
atom_range = struct("spk_atom_range", first=u16, end=u16)
layout = struct(
    "spk_layout", core=core, soft_reset=bool_ * constant("SPK_MAX_FORMATS", 15), atoms=POINTER(atom_range),
    tables=POINTER(POINTER(source_axon)))
flat_row = struct("spk_flat_row", index=u16, weight=i16, mantissa=i16, delay=u8, format_id=u8)
flat_axon = struct("spk_flat_axon", pointer=u32, list_count=u32, lengths=POINTER(u32))
flat = struct(
    "spk_flat", **each(u32, "format_count row_count axon_count"),
    formats=synapse_format * constant("SPK_MAX_FLAT_FORMATS", 7), rows=POINTER(flat_row),
    axons=POINTER(flat_axon))

spike = struct("spk_spike", **each(u32, "step population neuron"))
sample = struct("spk_sample", **each(u32, "step population neuron"), current=i32, voltage=i32)
reading = struct("spk_reading", **each(f64, "time_ms current_na voltage_mv"))
activity = struct(
    "spk_activity", **each(u64, "spikes messages off_chip_messages hops synaptic_operations"),
    per_step=traffic, wraps=u64)

data = struct("spk_data", x=array, y=array)
eval_options = struct(
    "spk_eval_options", steps=u32, output=text, **each(bool_, "wrap chip_only single_spikes"))
eval_layer = struct("spk_eval_layer", name=text, size=u32, spikes=f64, deviation=f64)
answers = struct("spk_answers", outputs=POINTER(f64), predictions=POINTER(u32), accuracy=f64)
evaluation = struct(
    "spk_evaluation", samples=u64, **each(u32, "steps latency cores"), real_input=bool_, bursts=bool_,
    output=text,
    output_count=u32, labels=POINTER(u32), chip=answers, unrounded=answers, agreement=f64, layer_count=u32,
    layers=POINTER(eval_layer), worst_layer=POINTER(eval_layer),
    **each(f64, "spikes synaptic_operations energy_pj time_ns"), wraps=u64)
# fmt: on

err, work, out32 = POINTER(error), POINTER(job), POINTER(u32)

# The result, then the parameters.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "spk_version": (text,),
    "spk_file_create": (address, text, err),
    "spk_file_sink": (sink, address),
    "spk_file_commit": (bool_, address, err),
    "spk_file_finish": (bool_, address, bool_, err),
    "spk_chip_default": (POINTER(chip),),
    "spk_chip_read": (POINTER(chip), text, err),
    "spk_chip_read_text": (POINTER(chip), text, size, err),
    "spk_chip_write": (bool_, POINTER(chip), sink, err),
    "spk_chip_free": (None, address),
    "spk_model_build": (address, POINTER(model), POINTER(read_options), work, err),
    "spk_network_add_population": (bool_, exclusive, POINTER(population_spec), err),
    "spk_network_add_projection": (bool_, exclusive, POINTER(projection_spec), err),
    "spk_network_describe": (None, shared, POINTER(network_info)),
    "spk_network_population": (bool_, shared, u32, POINTER(population_info)),
    "spk_network_projection": (bool_, shared, u32, POINTER(projection_info)),
    "spk_network_read": (address, text, POINTER(read_options), work, err),
    "spk_network_write": (bool_, shared, text, work, err),
    "spk_network_set_rates": (bool_, exclusive, address, size, u32, err),
    "spk_network_read_rates": (bool_, exclusive, text, err),
    "spk_network_map": (address, shared, POINTER(map_options), work, err),
    "spk_image_assignment": (POINTER(home), shared, work, err),
    "spk_image_write_assignment": (bool_, shared, sink, work, err),
    "spk_assignment_read": (POINTER(home), shared, POINTER(chip), text, POINTER(size), err),
    "spk_assignment_free": (None, address),
    "spk_network_trade": (bool_, shared, POINTER(map_options), work, POINTER(trade), err),
    "spk_trade_show": (bool_, POINTER(trade), u32, sink, err),
    "spk_trade_write_plot": (bool_, POINTER(trade), sink, err),
    "spk_network_free": (None, address),
    "spk_image_read": (address, text, err),
    "spk_image_read_bytes": (address, address, size, err),
    "spk_image_write": (bool_, shared, text, err),
    "spk_image_write_bytes": (bool_, shared, sink, err),
    "spk_image_write_json": (bool_, shared, sink, work, err),
    "spk_image_summary": (POINTER(summary), shared),
    "spk_image_population": (POINTER(population_info), shared, u32),
    "spk_image_core_info": (POINTER(core_info), shared, u32),
    "spk_image_find_population": (bool_, shared, text, out32, err),
    "spk_image_find_core": (bool_, shared, u32, u32, out32, err),
    "spk_image_load_core": (POINTER(core), shared, u32, err),
    "spk_image_check": (bool_, shared, work, err),
    "spk_image_verify": (bool_, shared, shared, work, err),
    "spk_image_free": (None, address),
    "spk_core_free": (None, address),
    "spk_image_show_summary": (bool_, shared, u32, sink, err),
    "spk_image_show": (bool_, shared, bool_, sink, work, err),
    "spk_image_show_core": (bool_, shared, u32, u32, sink, err),
    "spk_image_show_targets": (bool_, shared, u32, u32, u32, sink, err),
    "spk_image_show_sources": (bool_, shared, u32, u32, u32, sink, work, err),
    "spk_image_find_named_neuron": (bool_, shared, u32, text, out32, err),
    "spk_image_traffic": (bool_, shared, address, work, POINTER(traffic), err),
    "spk_image_show_traffic": (bool_, shared, POINTER(traffic), u32, sink, err),
    "spk_image_write_sanafe": (bool_, shared, sink, sink, work, err),
    "spk_image_write_readmemh": (bool_, shared, text, work, err),
    "spk_image_write_report": (bool_, shared, address, sink, work, err),
    "spk_list_encode": (POINTER(encoded_list), POINTER(list_spec), enum, err),
    "spk_lists_encode": (POINTER(encoded_list), POINTER(list_spec), size, enum, u32, err),
    "spk_core_decode_list": (POINTER(encoded_list), POINTER(core), u32, err),
    "spk_formats_merge": (bool_, address, address, size, u32, err),
    "spk_lists_show_file": (bool_, text, u32, sink, work, err),
    "spk_image_show_flat": (bool_, shared, u32, u32, u32, sink, work, err),
    "spk_list_free": (None, address),
    "spk_partition_lay_out": (POINTER(layout), POINTER(partition), err),
    "spk_layout_free": (None, address),
    "spk_core_flatten": (POINTER(flat), POINTER(core), POINTER(atom_range), err),
    "spk_image_flatten_core": (POINTER(flat), shared, u32, work, err),
    "spk_flat_free": (None, address),
    "spk_run_create": (address, shared, work, err),
    "spk_run_reset": (None, exclusive),
    "spk_run_set_seed": (None, exclusive, u64),
    "spk_samples_read": (bool_, shared, address, size, address, err),
    "spk_image_steps_in": (bool_, shared, f64, out32, err),
    "spk_run_set_wrapping": (None, exclusive, bool_),
    "spk_run_set_biases": (bool_, exclusive, u32, address, err),
    "spk_run_inject": (bool_, exclusive, address, size, err),
    "spk_run_set_poisson": (bool_, exclusive, u32, f64, u64, err),
    "spk_run_set_recording": (bool_, exclusive, u32, bool_, err),
    "spk_run_add_probe": (bool_, exclusive, u32, u32, err),
    "spk_run_advance": (bool_, exclusive, u32, work, err),
    "spk_run_steps": (u32, shared),
    "spk_run_spikes": (POINTER(spike), shared, POINTER(size)),
    "spk_run_samples": (POINTER(sample), shared, POINTER(size)),
    "spk_run_clear_recording": (None, exclusive),
    "spk_run_read_state": (bool_, shared, u32, address, address, address, err),
    "spk_run_activity": (bool_, shared, work, POINTER(activity), err),
    "spk_run_show": (bool_, shared, u32, sink, work, err),
    "spk_run_free": (None, address),
    "spk_data_read": (POINTER(data), text, err),
    "spk_data_free": (None, address),
    "spk_network_evaluate": (
        POINTER(evaluation),
        shared,
        shared,
        POINTER(data),
        POINTER(eval_options),
        work,
        err,
    ),
    "spk_evaluation_show": (bool_, shared, u32, sink, err),
    "spk_evaluation_write_predictions": (bool_, shared, sink, err),
    "spk_evaluation_free": (None, address),
    "spk_spikes_read": (POINTER(spike), shared, text, POINTER(size), err),
    "spk_spikes_write": (bool_, shared, address, size, bool_, sink, err),
    "spk_samples_write": (bool_, shared, address, size, bool_, sink, err),
    "spk_spikes_free": (None, address),
    "spk_raster_create": (address, shared, u32, err),
    "spk_raster_add": (bool_, exclusive, address, size, err),
    "spk_raster_write": (bool_, shared, sink, err),
    "spk_raster_free": (None, address),
}

for _name, (_result, *_parameters) in PROTOTYPES.items():
    getattr(library, _name).restype = _result
    getattr(library, _name).argtypes = _parameters
