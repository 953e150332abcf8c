// Reads a pixel's slope and foam from the cascades' slope maps.

import package::{
    bindings::{slopes, water},
    flow::{Drift, is_flowing},
    patterns::{askew, pattern, repeating},
};

// The finest cascade is read once more, this much smaller, for ripples of a few centimetres.
const FINER = 5.0;

// Texels along a cascade's side.
const TEXELS = 128.0;

struct Ripples {
    // The slope, in the body's frame.
    slope: vec2<f32>,
    // The variance of the slopes that are too fine for the pixel.
    variance: f32,
    // From 0 where a crest begins to break to 1 where it is all white. It lingers, and fades.
    whitecap: f32,
    // Where the water rests, and how much of it the pixel covers, in metres.
    metres: vec2<f32>,
    footprint: f32,
}

// A pixel that sees the water edge-on is long. Filtering all of its length would flatten the far sea,
// and none of it would sparkle.
fn footprint_of(metres: vec2<f32>) -> f32 {
    let sides = vec2(length(dpdx(metres)), length(dpdy(metres)));
    return max(max(sqrt(sides.x * sides.y), max(sides.x, sides.y) / 3.5), 1e-5);
}

// A cascade's two ticks, blended for the present time.
fn read_cascade(index: u32, at: vec2<f32>, level: f32) -> vec4<f32> {
    let weights = water.cascades[index].weights;
    return textureSampleLevel(slopes, repeating, at, 2u * index, level) * weights.x
        + textureSampleLevel(slopes, repeating, at, 2u * index + 1u, level) * weights.y;
}

// `left` is the share of the long waves, and of the chop, that remains at this point.
// `gain` is what modifiers multiply both by, and `drift` is their flow, which carries the finest waves.
fn read_ripples(uv: vec2<f32>, left: vec2<f32>, gain: f32, drift: Drift) -> Ripples {
    let metres = uv * water.metres_scale + water.metres_offset;
    let footprint = footprint_of(uv * water.metres_scale);
    // Gusts roughen the sea in patches, which also hides the short cascades' periods.
    let gust = 0.25 + pattern(askew(metres), 1024.0, footprint).a + 0.5 * pattern(metres, 128.0, footprint).a;
    // Cox and Munk's slopes grow with the wind, and a spectrum's tail does not.
    let rough = gust * (1.0 + 0.35 * saturate(water.significant_height / 1.5));

    var sum = vec4(0.0);
    var variance = 0.0;
    let readings = water.cascade_count + min(water.cascade_count, 1u);
    for (var reading = 0u; reading < readings; reading++) {
        let index = min(reading, water.cascade_count - 1u);
        let cascade = water.cascades[index];
        let is_finer = reading > index;
        let scale = select(1.0, FINER, is_finer);
        // The wind raises its shortest waves in the least fetch, and ruffles even the shallowest water.
        let ruffled = mix(select(0.35, 0.0, index == 3u), 1.0, sqrt(left.y));
        let kept = select(mix(left.x, left.y, cascade.chop) * gain, ruffled * sqrt(gain), index >= 3u);
        let strength = kept * select(select(1.0, rough, index >= 3u), 0.7 * rough * gust, is_finer);

        // Its waves are 3 to 16 texels long, so each of the first four mip levels loses a part.
        let level = log2(TEXELS * footprint * scale * cascade.scale.x / water.metres_scale.x);
        let shown = saturate(3.5 - level);
        variance += cascade.slope_variance * strength * strength * smoothstep(-0.8, 3.2, level);
        // Foam's mean is about one standard deviation, and must remain when its detail is filtered out.
        var foam = 0.9 * sqrt(cascade.slope_variance);
        if shown * (cascade.weights.x + cascade.weights.y) > 0.0 {
            let at = (uv * cascade.scale + cascade.offset) * scale;
            let is_carried = index >= 3u && is_flowing(drift);
            let offsets = drift.offsets * (f32(is_carried) * scale * cascade.scale.x / water.metres_scale.x);
            var texel = read_cascade(index, at + offsets.xy, level);
            if is_carried {
                texel = mix(texel, read_cascade(index, at + offsets.zw, level), drift.blend);
            }
            sum += texel * shown * vec4(strength, kept, strength, 0.0);
            foam = mix(foam, texel.w, shown);
        }
        sum.w += foam * cascade.foam * kept;
    }
    // Horizontal displacement compresses crests, which steepens them.
    let squeeze = max(1.0 - 0.8 * water.choppiness * sum.y, 0.4);
    // What is left of a whitecap lies around it as thin lace.
    let breaking = (sum.w * (0.7 + 0.3 * gust) - water.whitecap_onset) / water.whitecap_range;
    let whitecap = 0.85 * max(breaking, 0.0) + 0.3 * smoothstep(-0.55, 0.15, breaking);
    return Ripples(sum.xz / squeeze, variance, saturate(whitecap), metres, footprint);
}

// How much of a pixel is white. As `amount` falls, a sheet opens into lace and then into threads.
fn foam_cover(amount: f32, metres: vec2<f32>, footprint: f32) -> f32 {
    let broad = pattern(metres, 32.0, footprint);
    let coarse = pattern(askew(metres + 2.0 * broad.ba), 8.0, footprint);
    let fine = pattern(metres + 0.5 * coarse.ba, 4.0, footprint);
    let near = 0.45 * coarse.g + 0.35 * fine.g + 0.2 * fine.b;
    // Finer lace blurs to its mean with distance, and broader lace takes over.
    let lace = mix(near, 0.45 * broad.g + 0.35 * coarse.g + 0.2 * coarse.b, saturate(footprint * 6.0));
    let threaded = smoothstep(0.0, 0.35, lace + 1.1 * amount - 0.85) * (0.72 + 0.4 * fine.b);
    return saturate(mix(threaded, amount * amount, saturate(footprint * 0.7)) * saturate(amount * 6.0));
}
