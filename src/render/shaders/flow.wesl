// Carries patterns along a flow that differs from place to place, as a flow map does (Vlachos, 2010).
// Two copies drift for a second each, and one fades in as the other is put back.

import package::{bindings::water, patterns::{askew, pattern}};

// Seconds in `water.cycle`, and so the number of times that each copy is put back in it.
const CYCLE_SECONDS = 32.0;

struct Drift {
    // In m/s.
    flow: vec2<f32>,
    // The metres to add to a position to read each of the two copies.
    offsets: vec4<f32>,
    // How much of the second to take.
    blend: f32,
}

fn drift_of(flow: vec2<f32>, metres: vec2<f32>) -> Drift {
    if all(flow == vec2(0.0)) {
        return Drift();
    }
    // Neighbouring places are out of step, so that the whole stream does not pulse.
    let phase = fract(water.cycle * CYCLE_SECONDS + 2.0 * pattern(metres, 64.0, 1.0).a);
    return Drift(flow, vec4(flow * (0.5 - phase), flow * (0.5 - fract(phase + 0.5))), abs(2.0 * phase - 1.0));
}

fn is_flowing(drift: Drift) -> bool {
    return any(drift.flow != vec2(0.0));
}

// Noise that is smeared along the flow, in `z`. In `xy` is the slope of furrows that run with it.
fn flow_lines(metres: vec2<f32>, drift: Drift, footprint: f32) -> vec3<f32> {
    let speed = length(drift.flow);
    let step = drift.flow * min(0.25, 0.4 / max(speed, 1e-3));
    let across = vec2(-drift.flow.y, drift.flow.x) / max(speed, 1e-3);
    // Broader noise bends the lines and gathers them, so that the pattern's period does not show.
    let broad = pattern(metres, 32.0, footprint).a - 0.5;
    let at = metres + 2.5 * broad * across;
    var sum = 0.0;
    for (var i = -3.5; i < 4.0; i += 1.0) {
        let first = pattern(askew(at + drift.offsets.xy + i * step), 2.0, footprint).a;
        let second = pattern(askew(at + drift.offsets.zw + i * step), 2.0, footprint).a;
        sum += 0.125 * (mix(first, second, drift.blend) - 0.5);
    }
    return vec3(across * 2.5 * sum, 0.5 + 4.0 * sum + 0.7 * broad);
}
