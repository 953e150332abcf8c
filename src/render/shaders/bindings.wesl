// These structs must match those in `uniform.rs`, which documents their fields.

struct Cascade {
    scale: vec2<f32>,
    offset: vec2<f32>,
    weights: vec2<f32>,
    slope_variance: f32,
    foam: f32,
    chop: f32,
    padding: u32,
    more_padding: vec2<u32>,
}

struct Stencil {
    turn: vec4<f32>,
    offset: vec2<f32>,
    heights: vec2<f32>,
    kind: u32,
    first: u32,
    slabs: u32,
    role: u32,
}

struct Diver {
    eye: vec3<f32>,
    surface_height: f32,
    normal: vec3<f32>,
    tolerance: f32,
}

struct Hull {
    mask_from_world: mat3x4<f32>,
    layer: u32,
}

struct Wake {
    scale: vec2<f32>,
    offset: vec2<f32>,
    half_size: vec2<f32>,
    middle: vec2<f32>,
    unit: f32,
    layer: u32,
    padding: vec2<u32>,
}

struct Water {
    cascades: array<Cascade, 5>,
    divers: array<Diver, 8>,
    hulls: array<Hull, 16>,
    wakes: array<Wake, 10>,
    stencils: array<Stencil, 9>,
    extinction: vec3<f32>,
    roughness: f32,
    color: vec3<f32>,
    level: f32,
    metres_scale: vec2<f32>,
    metres_offset: vec2<f32>,
    heading: vec2<f32>,
    body_offset: vec2<f32>,
    centre: vec2<f32>,
    half_size: vec2<f32>,
    brightness: vec2<f32>,
    choppiness: f32,
    significant_height: f32,
    whitecap_onset: f32,
    whitecap_range: f32,
    foam: f32,
    caustics: f32,
    cycle: f32,
    cloud_cover: f32,
    cascade_count: u32,
    diver_count: u32,
    hull_count: u32,
    is_lit: u32,
    wake_count: u32,
    has_lamps: u32,
    stencil_count: u32,
    debug_view: u32,
    depth: f32,
}

// Bindings 0 and 1 are in `patterns.wesl`.
@group(constants::MATERIAL_BIND_GROUP) @binding(2) var<uniform> water: Water;
@group(constants::MATERIAL_BIND_GROUP) @binding(3) var slopes: texture_2d_array<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(4) var hull_bottoms: texture_2d_array<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(5) var backdrop_color: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(6) var backdrop_depth: texture_2d<u32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(7) var wake_texels: texture_2d_array<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(8) var polygons: texture_2d<u32>;

// Rotate a horizontal direction from the world into the body's frame, and back.
fn body_from_world(direction: vec2<f32>) -> vec2<f32> {
    return vec2(dot(direction, water.heading), dot(direction, vec2(-water.heading.y, water.heading.x)));
}

fn world_from_body(direction: vec2<f32>) -> vec2<f32> {
    return water.heading * direction.x + vec2(-water.heading.y, water.heading.x) * direction.y;
}
