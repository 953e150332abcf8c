//! A body's uniform buffer. The structs must match those in `shaders/bindings.wesl`.

use bevy::{
    asset::RenderAssetUsages,
    math::DVec2,
    prelude::*,
    render::{render_resource::BufferUsages, storage::ShaderBuffer},
};
use bytemuck::{Pod, Zeroable};

use crate::{body::BodyFrame, settings::WaterLook, waves::sea::cascades::CASCADES};

pub(super) const MAX_DIVERS: usize = 8;
pub(super) const MAX_HULLS: usize = 16;
/// A body's own outline, and eight spaces.
pub(super) const MAX_STENCILS: usize = 9;
/// OpenGL takes an array of a multiple of six layers for cubes.
pub(super) const MAX_WAKES: usize = 10;

/// Metres after which every pattern on the water repeats, so that coordinates can be wrapped.
const PATTERN_PERIOD: f64 = 8192.0;

/// Seconds after which the caustics repeat.
const CAUSTIC_PERIOD: f64 = 32.0;

#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct WaterUniform {
    pub cascades: [CascadeUniform; CASCADES],
    pub divers: [Diver; MAX_DIVERS],
    pub hulls: [HullUniform; MAX_HULLS],
    pub wakes: [WakeUniform; MAX_WAKES],
    pub stencils: [Stencil; MAX_STENCILS],
    /// The extinction coefficient, per metre.
    extinction: Vec3,
    roughness: f32,
    /// The vertex colour, for where there are no vertices.
    color: Vec3,
    pub level: f32,
    /// From UVs to where the water rests, in metres.
    metres_scale: Vec2,
    metres_offset: Vec2,
    /// Where the body's `x` points, and where the world's origin is in its frame.
    heading: Vec2,
    body_offset: Vec2,
    /// The box around the body, in its frame.
    centre: Vec2,
    half_size: Vec2,
    /// The brightness at the mean level, and its gain per metre above.
    brightness: Vec2,
    pub choppiness: f32,
    significant_height: f32,
    pub whitecaps: Whitecaps,
    foam: f32,
    caustics: f32,
    /// How far through their period the caustics are.
    cycle: f32,
    pub cloud_cover: f32,
    pub cascade_count: u32,
    pub diver_count: u32,
    pub hull_count: u32,
    is_lit: u32,
    pub wake_count: u32,
    /// Whether the world has any point or spot light.
    pub has_lamps: u32,
    pub stencil_count: u32,
    /// The discriminant of a [`WaterDebugView`](crate::WaterDebugView).
    pub debug_view: u32,
    /// Metres down to the flat bed, or to the bed at a river's midpoint.
    depth: f32,
    padding: u32,
}

// WebGL2 needs a uniform's size to be a multiple of 16 bytes.
const _: () = assert!(size_of::<WaterUniform>().is_multiple_of(16));

/// What the shader needs to read one cascade.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CascadeUniform {
    /// With `offset`, maps the mesh's UVs to the texture's.
    pub scale: Vec2,
    pub offset: Vec2,
    /// The two layers' blend weights. They also turn texels into slopes.
    pub weights: Vec2,
    pub slope_variance: f32,
    /// The cascade's weight in the foam.
    pub foam: f32,
    /// The share of the cascade that is chop, which carries on over shallows.
    pub chop: f32,
    pub padding: [u32; 3],
}

/// An outline that the water is cut to.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stencil {
    /// A 2x2 matrix that, with `offset`, maps the world's `(x, z)` to the outline's coordinates.
    pub turn: [f32; 4],
    pub offset: Vec2,
    /// The world `y` of a space's bottom and top.
    pub heights: Vec2,
    /// 0 for a rectangle, 1 for a circle and 2 for a polygon.
    pub kind: u32,
    /// A polygon's first texel, and its number of slabs.
    pub first: u32,
    pub slabs: u32,
    /// 0 for a space, 1 for the body's own outline, and 2 for that with a smoothed edge.
    pub role: u32,
}

/// The sum of the cascades' foam at which water begins to whiten, and how much more makes it all white.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Whitecaps {
    pub onset: f32,
    pub range: f32,
}

/// A camera that may be under water, and the plane that stands for the surface over it.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Diver {
    pub eye: Vec3,
    pub surface_height: f32,
    pub normal: Vec3,
    /// How many metres the mesh may be from the plane, across the camera's near plane.
    pub tolerance: f32,
}

#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct HullUniform {
    /// The rows of a transform to the unit cube around the hull.
    pub mask_from_world: [[f32; 4]; 3],
    pub layer: u32,
    pub padding: [u32; 3],
}

/// What the shader needs to read one field of ripples.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct WakeUniform {
    /// With `offset`, maps a river's UVs, or world positions rotated into the body's frame, to cells
    /// from the field's middle.
    pub scale: Vec2,
    pub offset: Vec2,
    /// The field's half size in cells, and the texel at its middle.
    pub half_size: Vec2,
    pub middle: Vec2,
    /// The height change per cell that a texel of 1 stands for.
    pub unit: f32,
    pub layer: u32,
    pub padding: [u32; 2],
}

impl WaterUniform {
    /// Leaves out the sea, divers, hulls and wakes. A UV stands for the lattice point
    /// `uv * scale + offset`.
    pub fn new(look: &WaterLook, frame: &BodyFrame, (scale, offset): (Vec2, DVec2)) -> Self {
        let basics = Self {
            level: frame.level,
            brightness: Vec2::new(look.brightness, look.crest_brightness),
            whitecaps: Whitecaps { onset: 1.0, range: 1.0 },
            extinction: look.clarity.recip(),
            ..default()
        };
        if !look.lit {
            return basics;
        }
        let wrapped = |metres: DVec2| (metres % PATTERN_PERIOD).as_vec2();
        let origin = frame.pose.localize(DVec2::ZERO);
        let cycle = (frame.waves.time / CAUSTIC_PERIOD).rem_euclid(1.0) as f32;
        let course = frame.domain.course();
        Self {
            roughness: look.roughness,
            color: look.color.to_linear().to_vec3() * look.brightness,
            metres_scale: scale,
            metres_offset: wrapped(offset),
            heading: frame.pose.rotation().x_axis.xz(),
            body_offset: if frame.pose.is_endless() { wrapped(origin) } else { origin.as_vec2() },
            centre: frame.pose.centre,
            half_size: (frame.pose.size / 2.0).min(Vec2::splat(1e9)),
            significant_height: frame.waves.significant_height(),
            foam: look.foam,
            // Flat water focuses nothing.
            caustics: look.caustics * (8.0 * frame.extent.steepest).min(1.0),
            cycle: if frame.is_still() && frame.local.is_empty() { 0.0 } else { cycle },
            is_lit: 1,
            depth: course.map_or(frame.depth, |it| it.place(it.reaches() / 2, 0.0, 0.0).depth),
            ..basics
        }
    }

    pub fn buffer(&self) -> ShaderBuffer {
        ShaderBuffer {
            buffer_usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ..ShaderBuffer::new(vec![*self], RenderAssetUsages::all())
        }
    }
}
