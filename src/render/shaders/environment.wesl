// The light that falls on the water: the sky or an environment map, the sun, and lamps.

import bevy_pbr::render::{
    clustered_forward as clusters,
    pbr_lighting as lighting,
    mesh_view_bindings::{clustered_lights, lights, view},
    mesh_view_types::{DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT, POINT_LIGHT_FLAGS_SHADOWS_ENABLED_BIT},
    shadows,
};
@if(ENVIRONMENT_MAP)
import bevy_pbr::light_probe::environment_map::compute_radiances;
import bevy_render::maths::PI;
import package::{
    bindings::water,
    screen::is_orthographic,
    sky::{Sun, ambient, sky, skylight},
};

const UP: vec3<f32> = vec3(0.0, 1.0, 0.0);

// Water's index of refraction.
const INDEX: f32 = 1.333;

struct Surroundings {
    // The radiance along one direction, and the mean radiance from above.
    radiance: vec3<f32>,
    mean: vec3<f32>,
}

fn view_z(position: vec3<f32>) -> f32 {
    return (view.view_from_world * vec4(position, 1.0)).z;
}

fn cluster_at(pixel: vec2<f32>, position: vec3<f32>) -> clusters::ClusterableObjectIndexRanges {
    let index = clusters::view_fragment_cluster_index(pixel, view_z(position), is_orthographic());
    return clusters::unpack_clusterable_object_index_ranges(index);
}

// `spread` is the standard deviation of the slopes that blur it.
fn surroundings(direction: vec3<f32>, spread: f32, sun: Sun, pixel: vec2<f32>, position: vec3<f32>) -> Surroundings {
    @if(ENVIRONMENT_MAP) {
        var ranges = cluster_at(pixel, position);
        // A roughness of zero keeps Bevy from bending the direction toward the normal.
        let layer = lighting::LayerLightingInput(UP, direction, 1.0, 0.6 * sqrt(spread), 0.0);
        let found = compute_radiances(layer, &ranges, position, false);
        if any(found.irradiance > vec3(0.0)) || any(found.radiance > vec3(0.0)) {
            return Surroundings(found.radiance * view.exposure, found.irradiance * view.exposure + ambient());
        }
    }
    let blur = 0.004 + spread + 0.06 * saturate(water.significant_height);
    return Surroundings(sky(direction, sun, water.cloud_cover, blur).rgb, skylight(sun, water.cloud_cover));
}

fn sun_shadow(index: u32, pixel: vec2<f32>, position: vec3<f32>) -> f32 {
    if (lights.directional_lights[index].flags & DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) == 0u {
        return 1.0;
    }
    return shadows::fetch_directional_shadow(index, vec4(position, 1.0), UP, view_z(position), pixel);
}

// Fresnel's equations for unpolarised light. `index` is the far side's over the near side's.
fn fresnel(cosine: f32, index: f32) -> f32 {
    let beyond = index * index - 1.0 + cosine * cosine;
    let g = sqrt(max(beyond, 0.0));
    let across = (g - cosine) / max(g + cosine, 1e-5);
    let along = (cosine * (g + cosine) - 1.0) / (cosine * (g - cosine) + 1.0);
    return select(saturate(0.5 * across * across * (1.0 + along * along)), 1.0, beyond <= 0.0);
}

// The mean Fresnel reflectance over slopes too fine to see, which turn toward the eye at a grazing angle. The
// fit is Bruneton, Neyret and Holzschuch's, of 2010.
fn rough_fresnel(cosine: f32, spread: f32) -> f32 {
    return 0.02 + 0.98 * pow(max(1.0 - cosine, 1e-5), 5.0 * exp(-2.69 * spread)) / (1.0 + 22.7 * spread * sqrt(spread));
}

// Sun glitter from slopes that are Gaussian about `normal`, as Cox and Munk found the sea's. GGX's
// long tails would wash the sparkle out.
fn glitter(normal: vec3<f32>, to_eye: vec3<f32>, to_sun: vec3<f32>, variance: f32) -> f32 {
    let half_way = normalize(to_eye + to_sun + vec3(0.0, 1e-5, 0.0));
    let aligned = max(dot(normal, half_way), 1e-3);
    let squared = aligned * aligned;
    let density = exp((squared - 1.0) / (squared * variance)) / (PI * variance * squared * squared);
    // Masking and shadowing: waves hide each other from a low eye and a low sun.
    let hidden = 0.8 * sqrt(variance);
    let lit = saturate(dot(normal, to_sun) / hidden) * saturate(to_sun.y * 60.0 + 0.5);
    return fresnel(saturate(dot(to_eye, half_way)), INDEX) * density * lit / (4.0 * max(dot(normal, to_eye), hidden));
}

// Point and spot lights, by Bevy's own model.
fn lamps(pixel: vec2<f32>, position: vec3<f32>, normal: vec3<f32>, to_eye: vec3<f32>, variance: f32, albedo: vec3<f32>) -> vec3<f32> {
    let ranges = cluster_at(pixel, position);
    var total = vec3(0.0);
    for (var i = ranges.first_point_light_index_offset; i < ranges.first_reflection_probe_index_offset; i++) {
        let roughness = clamp(sqrt(variance), 0.008, 1.0);
        var input: lighting::LightingInput;
        input.layers[0] = lighting::LayerLightingInput(
            normal, reflect(-to_eye, normal), max(dot(normal, to_eye), 1e-4), sqrt(roughness), roughness
        );
        input.P = position;
        input.V = to_eye;
        input.diffuse_color = albedo;
        input.F0_dielectric = vec3(0.02);
        input.F_ab = vec2(1.0, 0.0);

        let id = clusters::get_clusterable_object_id(i);
        let casts = (clustered_lights.data[id].flags & POINT_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
        var light: vec3<f32>;
        if i < ranges.first_spot_light_index_offset {
            light = lighting::point_light(id, &input, true, true);
            if casts {
                light *= shadows::fetch_point_shadow(id, vec4(position, 1.0), UP, pixel);
            }
        } else {
            light = lighting::spot_light(id, &input, true);
            if casts {
                light *= shadows::fetch_spot_shadow(id, vec4(position, 1.0), UP, clustered_lights.data[id].shadow_map_near_z, pixel);
            }
        }
        total += light;
    }
    return total * view.exposure;
}
