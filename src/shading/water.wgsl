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

// x: at the mean level. y: its gain for each metre above.
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> brightness: vec4<f32>;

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
    let height = in.world_position.y - get_world_from_local(in.instance_index)[3].y;
    let gain = max(brightness.x + brightness.y * height, 0.0);
    var color = alpha_discard(input.material, input.material.base_color * vec4(vec3(gain), 1.0));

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
