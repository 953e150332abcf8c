@group(constants::MATERIAL_BIND_GROUP) @binding(0) var patterns: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(1) var repeating: sampler;

// Texels along the texture's side.
const TEXELS = 256.0;

// Turns by 37 degrees and shrinks by 0.625. It keeps a pattern's period a power of two, so the
// pattern does not jump when its coordinates are wrapped.
fn askew(at: vec2<f32>) -> vec2<f32> {
    return mat2x2(0.5, 0.375, -0.375, 0.5) * at;
}

// Caustics, lace, bubbles and clouds, as `patterns.rs` describes. The pattern repeats every `size`,
// and a pixel covers `footprint`.
fn pattern(at: vec2<f32>, size: f32, footprint: f32) -> vec4<f32> {
    return textureSampleLevel(patterns, repeating, at / size, log2(max(TEXELS * footprint / size, 1.0)));
}
