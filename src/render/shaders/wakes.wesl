// The rings and wakes that things make, from the texture that `wakes.rs` fills.

import package::{
    bindings::{wake_texels, water},
    patterns::repeating,
};

// Texels along a field's side.
const TEXELS = 128.0;

// The slope and the foam, at a point of the world that is turned into the body's frame, or at a river's UV.
// A pixel covers `footprint` metres.
fn read_wakes(position: vec2<f32>, footprint: f32) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var i = 0u; i < water.wake_count; i++) {
        let wake = water.wakes[i];
        let cells = position * wake.scale + wake.offset;
        if all(abs(cells) < wake.half_size + 8.0) {
            let node = clamp(cells, -wake.half_size, wake.half_size) + wake.middle;
            let texel = smoothed(node, wake.layer, log2(max(footprint * wake.scale.x, 1.0)));
            sum = vec3(sum.xy + texel.xy * wake.scale * wake.unit, max(sum.z, texel.z));
        }
    }
    return sum;
}

// A cubic B-spline from four bilinear taps (Sigg and Hadwiger, 2005). Reflections would show the creases of one.
fn smoothed(node: vec2<f32>, layer: u32, level: f32) -> vec3<f32> {
    let t = fract(node);
    let first = (1.0 - t) * (1.0 - t) * (1.0 - t) / 6.0;
    let last = t * t * t / 6.0;
    let near = first + 2.0 / 3.0 + t * t * (0.5 * t - 1.0);
    let low = (floor(node) + 0.5 - first / near) / TEXELS;
    let high = (floor(node) + 1.5 + last / (1.0 - near)) / TEXELS;
    let a = textureSampleLevel(wake_texels, repeating, low, layer, level);
    let b = textureSampleLevel(wake_texels, repeating, vec2(high.x, low.y), layer, level);
    let c = textureSampleLevel(wake_texels, repeating, vec2(low.x, high.y), layer, level);
    let d = textureSampleLevel(wake_texels, repeating, high, layer, level);
    return mix(mix(d, c, near.x), mix(b, a, near.x), near.y).xyz;
}
