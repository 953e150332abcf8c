// Shades the surface in two steps, `read_surface` and `shade`. An extension can edit the result between them.

import bevy_pbr::render::{mesh_view_bindings::{lights, view}, utils::interleaved_gradient_noise};
import bevy_render::maths::PI;
import package::{
    backdrop::{FAR, Mirrored, Seen, compose, depths_at, mirrored, refracted, seen_at},
    bindings::{body_from_world, water, world_from_body},
    environment::{INDEX, UP, fresnel, glitter, lamps, rough_fresnel, sun_shadow, surroundings},
    patterns::pattern,
    flow::{Drift, drift_of, flow_lines, is_flowing},
    ripples::{foam_cover, read_ripples},
    screen::{clip_of, is_orthographic, offset_at, ray_through, screen_of},
    sky::{main_sun, sunlight},
    stencils::coverage,
    volume::{downwelling, inscatter, is_masked, reaching, submerged_light, transmittance},
    wakes::read_wakes,
};

// The variance of the slopes that would spread a point of light as wide as the sun's disc.
const SUN_VARIANCE = 2e-5;

// Foam lies where the water is thinner than this, in metres, when there are no waves.
const EDGE_WIDTH = 0.3;

// The standard deviation of sub-pixel slopes at which screen-space reflections have faded out.
const SMEARED = 0.13;

// Metres over which the air pales the water, so that its horizon is soft.
const HAZE_DISTANCE = 6000.0;

// The depth at which the last component of the surf's extras is a half. `surf.rs` has the same.
const SHALLOW_METRES = 3.0;

// The distances, in metres, over which the surf's foam changes from the vertices' to the pixels'. An orthographic
// camera counts as so many of its pixels away.
const SURF_BY_PIXEL = vec2(250.0, 500.0);
const FOOTPRINTS_AWAY = 1000.0;

// Discriminants of `WaterDebugView`.
const VIEW_NORMALS = 3u;
const VIEW_FOAM = 4u;

struct VertexOutput {
    @builtin(position) position: vec4<f32>,
    @location(0) world_position: vec3<f32>,
    @location(1) world_normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) color: vec4<f32>,
    // World-space motion since the last frame.
    @location(4) motion: vec3<f32>,
    // The position relative to the camera.
    @location(5) offset: vec3<f32>,
    // The surf or river attribute, as `format.rs` describes.
    @if(EXTRAS)
    @location(6) extras: vec4<f32>,
    // What modifiers and the game's own waves add: the flow, the share of the waves that is gone, and foam.
    @location(7) modifiers: vec4<f32>,
}

struct FragmentOutput {
    @location(0) color: vec4<f32>,
    @if(MOTION_VECTOR_PREPASS)
    @location(1) motion: vec4<f32>,
}

struct Surface {
    // The normal, which points up whichever side is seen.
    normal: vec3<f32>,
    // The variance of the slopes that are too fine to see.
    slope_variance: f32,
    // The colour of deep water. An alpha below 1 lets the scene through untouched.
    color: vec4<f32>,
    // How much of the pixel is white, from 0 to 1.
    foam: f32,
    // Air beneath the surface, which pales the water: from 0 to 1.
    bubbles: f32,
    // Light of its own, as the camera exposes it.
    emissive: vec3<f32>,
    // The scene's depth behind the pixel, which is 0 for the sky. An extension leaves it alone.
    behind: f32,
}

// Metres above the mean level. A river has no mean level.
fn rise_of(in: VertexOutput) -> f32 {
    @if(RIVER)
        return 0.0;
    @else
        return in.world_position.y - water.level;
}

// From high above, the surf is narrower than the mesh's cells, and its vertices' foam would have their teeth.
// So it is found for each pixel instead, from the depth of the scene behind it.
@if(SURF)
fn surf_foam(in: VertexOutput, behind: f32, footprint: f32) -> f32 {
    let metres = max(length(in.offset), FOOTPRINTS_AWAY * footprint * f32(is_orthographic()));
    let share = smoothstep(SURF_BY_PIXEL.x, SURF_BY_PIXEL.y, metres) * smoothstep(0.15, 0.4, -ray_through(in.position.xy).y);
    @if(BLIND)
        return in.extras.z;
    @else {
        var foam = 0.0;
        if share * behind > 0.0 {
            let depth = water.level - view.world_position.y - offset_at(in.position.xy, behind).y;
            let height = water.significant_height * (1.0 - in.extras.y);
            foam = 0.75 * smoothstep(0.4, 1.1, height / max(depth, 0.01)) * saturate(3.0 * height);
        }
        return mix(in.extras.z, foam, share);
    }
}

fn read_surface(in: VertexOutput) -> Surface {
    var left = vec2(1.0);
    var among_wakes = body_from_world(in.world_position.xz);
    var heading = vec2(1.0, 0.0);
    var flow = in.modifiers.xy;
    // At an edge, multisampling extrapolates past the vertices' values.
    @if(SURF)
        left = saturate(1.0 - in.extras.xy);
    @if(RIVER) {
        among_wakes = in.uv;
        heading = (2.0 * in.extras.xy - 1.0) * (1.0 + 1.5 * in.extras.z);
        flow = vec2(dot(flow, heading), dot(flow, vec2(-heading.y, heading.x))) / length(heading);
    }
    let gain = max(1.0 - in.modifiers.z, 0.0);
    let drift = drift_of(flow, in.uv * water.metres_scale + water.metres_offset);
    let ripples = read_ripples(in.uv, left, gain, drift);
    left *= min(gain, 1.0);
    let wake = read_wakes(among_wakes, ripples.footprint);
    let behind = depths_at(in.position.xy).y;
    // Even a fresh wake has holes in it.
    var whitecap = max(ripples.whitecap, wake.z * (1.0 - 0.42 * wake.z) * min(water.foam, 1.0));
    // Patches and streaks, so that a band of foam does not look uniform.
    @if(EXTRAS)
        let patches = pattern(ripples.metres, 64.0, ripples.footprint).a + pattern(ripples.metres, 16.0, ripples.footprint).a;
    @if(SURF)
        whitecap = saturate(max(whitecap, surf_foam(in, behind, ripples.footprint) * (0.1 + 0.9 * patches) * min(water.foam, 1.5)));
    @if(RIVER)
        whitecap = saturate(max(whitecap, in.extras.z * (0.1 + 0.9 * patches) * min(water.foam, 1.5)));
    @if(RIVER) {
        // Lines of foam, drawn out along the flow.
        let streaks = pattern(ripples.metres * vec2(0.125, 1.0), 16.0, ripples.footprint).a;
        whitecap = max(whitecap, smoothstep(0.56, 0.8, streaks) * (0.28 + in.extras.z) * min(water.foam, 1.5));
    }
    var fine = ripples.slope + wake.xy;
    var own_foam = in.modifiers.w;
    if own_foam > 0.0 {
        own_foam *= 0.1 + 0.95 * pattern(ripples.metres, 16.0, ripples.footprint).a;
    }
    if is_flowing(drift) {
        // A current shows as lines of foam along it, with furrows between them.
        let lines = flow_lines(ripples.metres, drift, ripples.footprint);
        let strength = saturate(length(flow) / 2.5);
        own_foam += smoothstep(0.48, 0.85, lines.z) * 0.37 * strength * min(water.foam, 1.0);
        fine += lines.xy * strength;
    }
    whitecap = max(whitecap, saturate(own_foam));
    let slope = world_from_body(heading * fine.x + vec2(-heading.y, heading.x) * fine.y) - in.world_normal.xz / max(in.world_normal.y, 0.05);
    let brightness = max(water.brightness.x + water.brightness.y * rise_of(in), 0.0);

    var amount = whitecap;
    if behind > 0.0 {
        let gap = offset_at(in.position.xy, behind) - in.offset;
        let width = EDGE_WIDTH + 0.35 * water.significant_height * left.x;
        let edge = saturate(1.0 - mix(length(gap), abs(gap.y), 0.6) / width) * min(water.foam, 1.0);
        @if(RIVER)
            amount = max(amount, edge * (0.2 + 0.8 * in.extras.z) * patches);
        @else
            amount = max(amount, edge * (0.42 + 0.3 * edge * edge) * mix(0.75, 1.0, left.x));
    }
    var foam = 0.0;
    if amount > 0.0 {
        foam = foam_cover(amount, ripples.metres + drift.offsets.xy, ripples.footprint);
        if is_flowing(drift) {
            foam = mix(foam, foam_cover(amount, ripples.metres + drift.offsets.zw, ripples.footprint), drift.blend);
        }
    }

    let roughness = water.roughness * water.roughness;
    return Surface(
        normalize(vec3(-slope.x, 1.0, -slope.y)),
        SUN_VARIANCE + roughness * roughness + ripples.variance,
        in.color * vec4(vec3(brightness), 1.0),
        foam,
        whitecap,
        vec3(0.0),
        behind,
    );
}

// The water's own light, and what it passes on from the backdrop.
struct Light {
    own: vec3<f32>,
    passed: vec3<f32>,
}

fn shade(in: VertexOutput, is_front: bool, surface: Surface) -> FragmentOutput {
    let pixel = in.position.xy;
    var covered = coverage(in.world_position, dpdx(in.offset.xz), dpdy(in.offset.xz));
    @if(RIVER) {
        // The water fades out by dithering, in plumes that drift with it.
        let plumes = pattern(in.uv + water.metres_offset, 8.0, 0.05).a;
        covered *= f32(in.extras.w * 1.1 < 0.02 + 0.85 * plumes + 0.2 * interleaved_gradient_noise(pixel, 0u));
    }
    if covered == 0.0 || is_masked(in.world_position) {
        discard;
    }
    var ray = normalize(in.offset);
    if is_orthographic() {
        ray = ray_through(pixel);
    }
    // Seam and horizon triangles have almost no area, so their winding is unreliable.
    let is_facing = dot(ray, surface.normal) > -0.2 || in.position.z > 0.02;
    let is_below = !is_front && is_facing && (ray.y > 0.0 || water.diver_count > 0u);

    var light = Light(surface.color.rgb, vec3(0.0));
    if water.debug_view != 0u {
        light.own = debug_color(in, surface);
    } else if water.is_lit != 0u {
        if is_below {
            light = from_below(in, surface, ray);
        } else {
            light = from_above(in, surface, ray);
        }
    }
    // The meniscus, where the surface meets the camera's near plane.
    let meniscus = select(1.0 - 0.75 * smoothstep(0.86, 0.97, in.position.z), 1.0, is_orthographic());
    let color = compose((light.own + surface.emissive) * meniscus, light.passed * meniscus, pixel, in.world_position, !is_below);

    var out: FragmentOutput;
    out.color = vec4(color, 1.0);
    if surface.color.a * covered < 0.999 {
        out.color = vec4(mix(seen_at(pixel, surface.behind).color, color, surface.color.a * covered), 1.0);
    }
    @if(MOTION_VECTOR_PREPASS)
        out.motion = vec4(in.motion, 1.0);
    return out;
}

fn debug_color(in: VertexOutput, surface: Surface) -> vec3<f32> {
    let tilt = saturate(0.5 + 1.5 * surface.normal.xz);
    if water.debug_view == VIEW_NORMALS {
        return vec3(tilt.x * tilt.x, 0.25, tilt.y * tilt.y);
    }
    if water.debug_view == VIEW_FOAM {
        return vec3(surface.foam) + vec3(0.0, 0.05, 0.4) * surface.bubbles;
    }
    return in.color.rgb * (0.4 + tilt.x);
}

// The strength of refraction. At full strength, a sea's short waves would turn the image into noise.
fn bend() -> f32 {
    return 0.3 / (1.0 + 1.5 * water.significant_height);
}

// Waves break an image up, so on a sea it takes fewer steps to find.
fn march_steps() -> i32 {
    return i32(mix(16.0, 6.0, saturate(water.significant_height)));
}

// With no depth to read, whatever is behind the surface is taken to lie on the body's own bed.
fn guessed_bed(in: VertexOutput, ray: vec3<f32>, bend: vec3<f32>) -> Seen {
    var depth = water.depth;
    @if(SURF)
        depth = min(depth, SHALLOW_METRES * (1.0 / max(in.extras.w, 1e-4) - 1.0));
    // The shift is small, since without depth nothing keeps foreground objects from being dragged in.
    let shifted = screen_of(clip_of(in.offset + bend * min(depth, 0.5))).xy;
    let path = refract(ray, UP, 1.0 / INDEX);
    return Seen(seen_at(shifted, 0.0).color, in.offset + path * depth / max(-path.y, 0.1), false);
}

fn from_above(in: VertexOutput, surface: Surface, ray: vec3<f32>) -> Light {
    let pixel = in.position.xy;
    let position = in.world_position;
    let offset = in.offset;
    // A ripple that leans away from the eye would be hidden by its own crest.
    let normal = normalize(surface.normal - ray * max(0.03 + dot(surface.normal, ray), 0.0));
    let facing = saturate(-dot(normal, ray));
    let spread = sqrt(0.5 * surface.slope_variance);

    // Of the slopes too fine to see, those that face the eye show most, and they mirror a higher sky.
    var mirror = reflect(ray, normal);
    mirror = normalize(vec3(mirror.x, abs(mirror.y) + 0.9 * spread * (1.0 - facing), mirror.z));
    let sun = main_sun(position);
    let around = surroundings(mirror, spread, sun, pixel, position);
    let reflectance = rough_fresnel(facing, spread);
    // Rough water blurs a reflection beyond the one pixel that is sampled, so it is faded out.
    let sharpness = 1.0 - smoothstep(0.0, SMEARED, spread);
    var scene = Mirrored();
    if sharpness * reflectance > 0.015 {
        scene = mirrored(in.position.xyz, offset, mirror, march_steps());
    }
    let hidden = scene.trust * sharpness;

    var sparkle = vec3(0.0);
    var on_foam = around.mean;
    var shadow = 1.0;
    for (var i = 0u; i < lights.n_directional_lights; i++) {
        let to_light = lights.directional_lights[i].direction_to_light;
        let unshaded = sun_shadow(i, pixel, position);
        let color = sunlight(i, position) * unshaded;
        sparkle += color * glitter(normal, -ray, to_light, surface.slope_variance);
        on_foam += color * saturate(0.25 + 0.75 * dot(normal, to_light)) * saturate(to_light.y * 20.0) / PI;
        shadow = select(shadow, unshaded, i == sun.index);
    }
    // A glint stays bright enough to bloom, and a broad glare keeps some texture.
    sparkle *= (1.0 - smoothstep(0.6, 0.95, water.cloud_cover)) * inverseSqrt(1.0 + dot(sparkle, vec3(12.0 * spread)));

    // A ray is bent toward the vertical, so the water that it crosses is nearer to the depth than to
    // the straight distance.
    @if(BLIND)
        let bed = guessed_bed(in, ray, bend() * vec3(normal.x, 0.0, normal.z));
    @else
        let bed = refracted(in.position.xyz, offset, surface.behind, bend() * vec3(normal.x, 0.0, normal.z), 1.0);
    let depth = select(max(offset.y - bed.offset.y, 0.0), FAR, bed.is_sky);
    let down = refract(ray, UP * sign(-ray.y - 1e-6), 1.0 / INDEX);
    var metres = max(depth / abs(down.y), 0.9 * distance(bed.offset, offset));
    @if(SURF) {
        // The face of a shoaling wave is a window into all the water behind it, and its back is not.
        let face = -dot(in.world_normal.xz, normalize(ray.xz + 1e-6)) * in.extras.x;
        metres *= exp2(clamp(9.0 * face, -0.7, 1.8)) * (1.0 + 2.0 * surface.bubbles);
    }
    let albedo = surface.color.rgb + 0.12 * surface.bubbles * transmittance(3.0);
    // Light wanders under the edge of a shadow.
    let glow = albedo * downwelling(sun, around.mean, 0.55 + 0.45 * shadow);
    let body = inscatter(glow, 0.0, -abs(down), metres) * (0.75 + dot(normal.xz, sun.direction.xz - ray.xz));
    var through = bed.color * transmittance(metres);
    if any(through > vec3(1e-4)) {
        // A wave's near face is a longer way from the bed than its far one, which shows its shape in shallows.
        let facing_wave = 1.0 + 1.6 * dot(normal.xz, ray.xz) * saturate(depth);
        through *= submerged_light(bed.offset, min(depth, 200.0), sun, around.mean, pixel) * max(facing_wave, 0.3);
    }

    // The sun shines through the thin tops of waves that stand between it and the eye.
    let rise = saturate(0.45 + rise_of(in) / (water.significant_height + 0.2));
    let backlit = 0.5 + 0.5 * dot(ray, sun.direction);
    let steep = saturate(0.12 - 2.2 * dot(normal.xz, ray.xz));
    let crest = sun.color * shadow * sqrt(max(surface.color.rgb, vec3(0.0))) * transmittance(4.0) * vec3(0.6, 1.25, 0.8)
        * (0.3 * (1.0 - 0.75 * water.cloud_cover) * rise * rise * (0.15 + backlit * backlit) * steep * saturate(water.significant_height));

    let clear = 1.0 - surface.foam;
    let wet = (max(body, vec3(0.0)) + crest) * (1.0 - reflectance) + (around.radiance * reflectance + sparkle) * (1.0 - hidden);
    var lit = vec3(0.0);
    if water.has_lamps != 0u {
        lit = lamps(pixel, position, normal, -ray, surface.slope_variance, mix(surface.color.rgb, vec3(0.8), surface.foam));
    }
    let haze = 0.7 * (1.0 - exp(-length(offset.xz) / HAZE_DISTANCE)) * (1.0 - abs(ray.y)) * f32(!is_orthographic());
    return Light(
        mix(wet * clear + on_foam * 0.8 * surface.foam + lit, around.radiance, haze),
        (through * (1.0 - reflectance) + scene.color * hidden * reflectance) * clear,
    );
}

// The sky is squeezed into Snell's window, 97 degrees wide. Outside it, the surface mirrors the depths.
fn from_below(in: VertexOutput, surface: Surface, ray: vec3<f32>) -> Light {
    let pixel = in.position.xy;
    let position = in.world_position;
    let offset = in.offset;
    let normal = surface.normal;
    let facing = saturate(dot(normal, ray));
    let spread = sqrt(0.5 * surface.slope_variance);
    // Fine slopes soften the window's rim.
    let reflectance = 0.5 * (fresnel(saturate(facing + spread), 1.0 / INDEX) + fresnel(saturate(facing - spread), 1.0 / INDEX));

    let sun = main_sun(position);
    let sideways = (ray - normal * facing) * INDEX;
    let out = normalize(sideways + normal * sqrt(max(1.0 - dot(sideways, sideways), 1e-3)));
    let around = surroundings(out, spread, sun, pixel, position);
    let width = 0.0015 + 0.3 * surface.slope_variance;
    let disc = sun.color * exp((dot(out, sun.direction) - 1.0) / width) / (2.0 * PI * width) * sun_shadow(sun.index, pixel, position);
    let above = refracted(in.position.xyz, offset, surface.behind, -bend() * vec3(normal.x, 0.0, normal.z), -1.0);
    let light = downwelling(sun, around.mean, 1.0);
    let glow = water.color * light;

    // Narrowing the sky's light into the window brightens it by the index squared.
    let window = (around.radiance + disc * (1.0 - water.cloud_cover)) * (INDEX * INDEX) * f32(above.is_sky);
    let mirror = reflect(ray, normal);
    let scene = mirrored(in.position.xyz, offset, mirror, march_steps());
    let bed = scene.trust * transmittance(length(scene.path));
    let depths = inscatter(glow, 0.0, mirror, FAR) * (1.0 - bed);
    let own = mix(mix(window, depths, reflectance), 0.35 * light, surface.foam);

    let metres = distance(offset, offset_at(pixel, 1.0));
    let left = transmittance(metres);
    let passed = mix(above.color * f32(!above.is_sky), scene.color * bed * reaching(-scene.path.y), reflectance) * (1.0 - surface.foam);
    return Light(own * left + inscatter(glow, metres * ray.y, ray, metres), passed * left);
}
