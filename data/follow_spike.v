// Loads what `synpack export --readmemh` wrote, and follows one neuron's spike to its weights.
//
//     iverilog -I tables -o follow follow_spike.v
//     vvp follow +folder=tables +population=0 +neuron=5
//
// It prints the population, neuron, delay and weight of each synapse that reaches a neuron.
module follow_spike;
`include "board.vh"

  localparam DENSE = 3, SPARSE = 0, MIXED = 1, INHIBITORY = 3;

  reg [95:0] cores[0:CORES];
  reg [135:0] host_neurons[0:HOST_NEURONS];
  reg [43:0] host_axons[0:HOST_AXONS];

  // The core that is loaded.
  reg [35:0] formats[1:FORMATS];
  reg [63:0] memory[0:WORDS-1];
  reg [39:0] input_axons[0:INPUT_AXONS-1];
  reg [123:0] compartments[0:COMPARTMENTS-1];
  reg [43:0] output_axons[0:OUTPUT_SLOTS-1];  // stays the sender's

  reg [8*1024:1] folder, path;
  integer wanted_population, wanted_neuron, position;

  task name_table(input integer chip, input integer core, input [8*16:1] name);
    $sformat(path, "%0s/core_%0d_%0d_%0s.hex", folder, chip, core, name);
  endtask

  // The next bits of the memory, lowest first.
  function integer take(input integer bits);
    integer i;
    begin
      take = 0;
      for (i = 0; i < bits; i = i + 1) take[i] = memory[(position+i)/64][(position+i)%64];
      position = position + bits;
    end
  endfunction

  task run_entry(input integer count, input integer base);
    reg [3:0] compression, sign, weight_bits, delay_bits, index_bits, skip_bits, index_offset, index_mult, used;
    reg signed [3:0] weight_exp;
    reg [19:0] population;
    reg [27:0] neuron;
    integer i, index, weight, shift, delay;
    begin
      {compression, sign, weight_bits, weight_exp, delay_bits, index_bits, skip_bits, index_offset, index_mult} =
          formats[take(4)];
      if (compression != SPARSE) index = take(index_bits);
      for (i = 0; i < count; i = i + 1) begin
        if (compression == SPARSE) index = take(index_bits);
        else if (compression == DENSE) index = index + (i > 0);
        else index = index + take(skip_bits);
        weight = take(weight_bits);
        if (sign == MIXED && weight[weight_bits-1]) weight = weight - (1 << weight_bits);
        if (sign == INHIBITORY) weight = -weight;
        shift = 8 - weight_bits + (sign == MIXED);
        shift = shift + weight_exp;
        weight = shift < 0 ? weight >>> -shift : weight <<< shift;
        delay = take(delay_bits);
        {used, population, neuron} = compartments[base+index_offset+index*(index_mult+1)][123:72];
        if (used && weight) $display("%0d %0d %0d %0d", population, neuron, delay, weight);
      end
    end
  endtask

  task deliver(input [43:0] output_axon, input integer atom);
    reg [15:0] chip, axon, ptr;
    reg [11:0] length;
    reg [7:0] core, base;
    integer count;
    begin
      {chip, core, axon} = output_axon[39:0];
      name_table(chip, core, "formats");
      $readmemh(path, formats);
      name_table(chip, core, "memory");
      $readmemh(path, memory);
      name_table(chip, core, "input_axons");
      $readmemh(path, input_axons);
      name_table(chip, core, "compartments");
      $readmemh(path, compartments);
      {ptr, length, base} = input_axons[axon][35:0];
      position = 64 * (ptr + atom * length);
      for (count = take(6); count; count = take(6)) run_entry(count, base);
    end
  endtask

  task fire_on_host;
    reg [19:0] population;
    reg [27:0] neuron, axon_count;
    reg [47:0] first_axon;
    reg [11:0] atom;
    integer i, axon;
    for (i = 0; i < HOST_NEURONS; i = i + 1) begin
      {population, neuron, first_axon, axon_count, atom} = host_neurons[i];
      if (population == wanted_population && neuron == wanted_neuron)
        for (axon = 0; axon < axon_count; axon = axon + 1) deliver(host_axons[first_axon+axon], atom);
    end
  endtask

  task fire_on_core(input [95:0] row);
    reg [15:0] chip, first_axon, axon_count;
    reg [11:0] atom;
    reg [7:0] core;
    reg [3:0] delay_bits;
    integer i;
    begin
      {chip, core, delay_bits} = row[95:68];
      name_table(chip, core, "compartments");
      $readmemh(path, compartments);
      axon_count = 0;
      for (i = 0; i < COMPARTMENTS >> (delay_bits - 3); i = i + 1)
        if (compartments[i][123:72] == {4'd1, wanted_population[19:0], wanted_neuron[27:0]})
          {first_axon, axon_count, atom} = compartments[i][43:0];
      name_table(chip, core, "output_axons");
      if (axon_count) $readmemh(path, output_axons);
      for (i = 0; i < axon_count; i = i + 1) deliver(output_axons[first_axon+i], atom);
    end
  endtask

  integer next_core;
  initial begin
    if (!$value$plusargs("folder=%s", folder)) folder = ".";
    if (!$value$plusargs("population=%d", wanted_population)) wanted_population = 0;
    if (!$value$plusargs("neuron=%d", wanted_neuron)) wanted_neuron = 0;
    $sformat(path, "%0s/cores.hex", folder);
    $readmemh(path, cores);
    $sformat(path, "%0s/host_neurons.hex", folder);
    $readmemh(path, host_neurons);
    $sformat(path, "%0s/host_axons.hex", folder);
    $readmemh(path, host_axons);
    fire_on_host;
    for (next_core = 0; next_core < CORES; next_core = next_core + 1) fire_on_core(cores[next_core]);
  end
endmodule
