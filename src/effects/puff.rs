//! One puff of spray: how it flies, and how it is drawn.

use bevy::{
    asset::RenderAssetUsages,
    math::DVec2,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use crate::{body::BodyFrame, render::Random, stream::BatchVertex, waves::GRAVITY};

/// The metres from a camera at which it has faded away.
pub(super) const RANGE: f32 = 70.0;

/// In seconds.
pub(super) const LIFE: f32 = 1.4;

/// A cloud of drops, in the body's frame.
pub(super) struct Puff {
    pub born: f64,
    pub origin: DVec2,
    pub height: f32,
    pub velocity: Vec3,
    pub radius: f32,
    pub spin: Vec2,
    /// Mist, half of whose weight the air holds up, or else large drops.
    pub is_mist: bool,
}

impl Puff {
    /// Where it is in the world, and how far through its life.
    pub fn place(&self, frame: &BodyFrame) -> (Vec3, f32) {
        let seconds = (frame.waves.time - self.born) as f32;
        let flown = self.velocity * seconds
            - Vec3::Y
                * (if self.is_mist { 0.25 } else { 0.5 } * GRAVITY as f32 * seconds * seconds);
        let start = (self.origin - frame.pose.localize(DVec2::ZERO))
            .as_vec2()
            .extend(frame.level + self.height)
            .xzy();
        (frame.pose.rotation() * (start + flown), seconds / LIFE)
    }

    pub fn quad(&self, centre: Vec3, age: f32, eye: &GlobalTransform) -> [BatchVertex; 4] {
        let distance = eye.translation().distance(centre);
        let fading = (age * 8.0).min(1.0)
            * (1.0 - age).powi(2)
            * (distance / 4.0).min(1.0)
            * (3.0 - 3.0 * distance / RANGE).clamp(0.0, 1.0);
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|uv| {
            let corner = self.spin.rotate(2.0 * uv - 1.0) * self.radius * (0.6 + 1.8 * age);
            let position = centre + eye.right() * corner.x + eye.up() * corner.y;
            BatchVertex {
                position,
                normal: Vec3::Y,
                uv: (uv + Vec2::Y * f32::from(!self.is_mist)) * Vec2::new(1.0, 0.5),
                color: LinearRgba::WHITE.with_alpha(fading),
            }
        })
    }
}

pub(super) fn material(images: &mut Assets<Image>) -> StandardMaterial {
    StandardMaterial {
        base_color_texture: Some(images.add(texture())),
        alpha_mode: AlphaMode::Blend,
        perceptual_roughness: 1.0,
        reflectance: 0.0,
        cull_mode: None,
        ..default()
    }
}

/// A thin mist that is thickest in the middle, and under it a scatter of drops.
fn texture() -> Image {
    const SIDE: u32 = 64;
    let mut random = Random::new();
    let drops =
        [(); 22].map(|()| (0.6 * random.within_cube().xy(), 0.03 + 0.07 * random.unit().powi(3)));
    let texels = (0..2 * SIDE * SIDE).flat_map(|i| {
        let from_middle =
            (UVec2::new(i % SIDE, i / SIDE % SIDE).as_vec2() + 0.5) / (SIDE / 2) as f32 - 1.0;
        let mist = (1.0 - from_middle.length()).max(0.0).powi(2);
        let alpha = if i < SIDE * SIDE {
            0.55 * mist + 0.35 * mist.sqrt() * f32::from(random.unit() < 0.35 * mist)
        } else {
            let inside = drops
                .iter()
                .map(|(centre, radius)| 2.0 - 2.0 * centre.distance(from_middle) / radius);
            inside.fold(0.12 * mist, f32::max)
        };
        [255, 255, 255, (255.0 * alpha) as u8]
    });
    let size = Extent3d { width: SIDE, height: 2 * SIDE, ..default() };
    Image::new(
        size,
        TextureDimension::D2,
        texels.collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::all(),
    )
}
