#include "mapper/model/reach.h"

#include "base/numbers.h"

axis_window axis_window_of(conv_axis axis, uint32_t sources, uint32_t first_output, uint32_t outputs)
{
    int64_t first = (int64_t)first_output * axis.stride - axis.pad_before;
    int64_t end = first + (int64_t)(outputs - 1) * axis.stride + (int64_t)(axis.taps - 1) * axis.dilation + 1;
    uint32_t divisor = axis.dilation == 1 ? 1 : common_divisor(axis.stride, axis.dilation);
    return (axis_window){.axis = axis,
                         .first_output = first_output,
                         .outputs = outputs,
                         .first_source = (uint32_t)MIN(MAX(first, 0), sources),
                         .end_source = (uint32_t)MIN(MAX(end, 0), sources),
                         .tap_step = axis.stride / divisor,
                         .output_step = axis.dilation / divisor,
                         .clipped = first < 0 || end > sources};
}

reach axis_reach(const axis_window *window, uint32_t source)
{
    int64_t stride = window->axis.stride, dilation = window->axis.dilation;
    /* distance = output * stride + tap * dilation, with the output counted from the window's first */
    int64_t distance = (int64_t)source + window->axis.pad_before - window->first_output * stride;
    int64_t beyond = distance - (window->outputs - 1) * stride;
    if (stride == 1 && dilation == 1) { /* the usual case, without its divisions */
        int64_t tap = MIN(window->axis.taps - 1, distance), count = tap - MAX(beyond, 0) + 1;
        return count > 0 ? (reach){source, (uint32_t)(distance - tap), (uint32_t)tap, (uint32_t)count}
                         : (reach){.source = source};
    }
    int64_t lowest = beyond > 0 ? (beyond + dilation - 1) / dilation : 0;
    int64_t highest = distance < 0 ? -1 : MIN(window->axis.taps - 1, distance / dilation);
    for (int64_t tap = highest; tap >= lowest && tap > highest - window->tap_step; tap--)
        if ((distance - tap * dilation) % stride == 0)
            return (reach){source, (uint32_t)((distance - tap * dilation) / stride), (uint32_t)tap,
                           (uint32_t)((tap - lowest) / window->tap_step + 1)};
    return (reach){.source = source};
}
