#import bevy_pbr::{
    forward_io::{FragmentOutput, VertexOutput},
    mesh_functions::get_world_from_local,
    mesh_view_bindings::{lights, view},
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{alpha_discard, apply_pbr_lighting, main_pass_post_lighting_processing},
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_UNLIT_BIT},
}
#import bevy_render::maths::PI

#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#import bevy_pbr::pbr_types
#endif

struct Cascade {
    scale: vec2<f32>,
    offset: vec2<f32>,
    weights: vec2<f32>,
    slope_variance: f32,
    size: f32,
}

struct Water {
    cascades: array<Cascade, 5>,
    brightness: vec2<f32>,
    choppiness: f32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> water: Water;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var slopes: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var slopes_sampler: sampler;

struct Sea {
    slope: vec2<f32>,
    foam: f32,
    // Of the slopes that are too fine for a pixel.
    variance: f32,
}

fn read_sea(uv: vec2<f32>) -> Sea {
    let footprint = mat2x2(dpdx(uv), dpdy(uv));
    var sum = vec4(0.0);
    var variance = 0.0;
    for (var i = 0; i < 5; i++) {
        let cascade = water.cascades[i];
        let sides = vec2(length(footprint[0] * cascade.scale), length(footprint[1] * cascade.scale));
        let level = log2(128.0 * max(sqrt(sides.x * sides.y), max(sides.x, sides.y) / 4.0));
        let shown = saturate(4.0 - level);
        variance += cascade.slope_variance * saturate(level / 3.0);
        if shown > 0.0 {
            let at = uv * cascade.scale + cascade.offset;
            let weights = cascade.weights * shown;
            sum += textureSampleLevel(slopes, slopes_sampler, at, 2 * i, level) * weights.x;
            sum += textureSampleLevel(slopes, slopes_sampler, at, 2 * i + 1, level) * weights.y;
        }
    }
    let squeeze = max(1.0 - 0.7 * water.choppiness * sum.y, 0.4);
    return Sea(sum.xz / squeeze, smoothstep(0.55, 0.75, sum.w), variance);
}

const HORIZON = vec3(0.95, 1.1, 1.25);
const ZENITH = vec3(0.2, 0.45, 1.0);

// The share of the sun's illuminance that a clear sky scatters down.
const SKYLIGHT = 0.2;

// A clear sky as bright as the scene's lights. Water is mostly a mirror, and with no environment
// map it would have nothing to show.
fn sky(direction: vec3<f32>) -> vec3<f32> {
    var radiance = lights.ambient_color.rgb;
    for (var i = 0u; i < lights.n_directional_lights; i++) {
        let risen = smoothstep(-0.1, 0.2, lights.directional_lights[i].direction_to_light.y);
        radiance += lights.directional_lights[i].color.rgb * (risen * SKYLIGHT / PI);
    }
    return radiance * view.exposure * mix(HORIZON, ZENITH, sqrt(saturate(direction.y)));
}

// Schlick's approximation, with the grazing reflection lowered for rough water.
fn fresnel(input: PbrInput) -> f32 {
    let head_on = 0.16 * input.material.reflectance.g * input.material.reflectance.g;
    let grazing = max(1.0 - input.material.perceptual_roughness, head_on);
    return mix(head_on, grazing, pow(1.0 - saturate(dot(input.N, input.V)), 5.0));
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    var input = pbr_input_from_standard_material(in, is_front);
    let world_from_local = get_world_from_local(in.instance_index);
    let height = in.world_position.y - world_from_local[3].y;
    let gain = max(water.brightness.x + water.brightness.y * height, 0.0);
    var color = alpha_discard(input.material, input.material.base_color * vec4(vec3(gain), 1.0));

#ifdef VERTEX_NORMALS
    var normal = in.world_normal / in.world_normal.y;
#else
    var normal = vec3(0.0, 1.0, 0.0);
#endif
#ifdef SEA
    let sea = read_sea(in.uv);
    normal -= (world_from_local * vec4(sea.slope.x, 0.0, sea.slope.y, 0.0)).xyz;
    color = mix(color, vec4(0.8, 0.8, 0.8, 1.0), sea.foam);
    let roughness = pow(pow(input.material.perceptual_roughness, 4.0) + sea.variance, 0.25);
    input.material.perceptual_roughness = mix(roughness, 1.0, sea.foam);
#endif
    input.N = normalize(normal) * select(-1.0, 1.0, is_front);
    input.world_normal = input.N;

    if (input.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        input.material.base_color = color;
        color = apply_pbr_lighting(input);
#ifndef ENVIRONMENT_MAP
        // Clear water hides what is beneath it as its reflection grows.
        let reflected = select(0.0, fresnel(input), is_front);
        let alpha = mix(color.a, 1.0, reflected);
        let light = color.rgb * color.a + sky(reflect(-input.V, input.N)) * reflected;
        color = vec4(light / max(alpha, 1e-4), alpha);
#endif
    }

    var out: FragmentOutput;
    out.color = main_pass_post_lighting_processing(input, color);
#ifdef OIT_ENABLED
    // With order-independent transparency, Bevy turns blending off and composes a list.
    let alpha_mode = input.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_RESERVED_BITS;
    if alpha_mode != pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_OPAQUE {
        oit_draw(in.position, out.color);
        discard;
    }
#endif
    return out;
}
