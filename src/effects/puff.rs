//! One spray particle: its ballistic flight, its camera-facing quad and its texture.

use bevy::{math::DVec2, prelude::*, render::render_resource::TextureFormat};

use crate::{
    body::BodyFrame,
    render::{Random, new_image},
    stream::BatchVertex,
    waves::GRAVITY,
};

/// The distance from a camera, in metres, at which a puff has faded out.
pub(super) const RANGE: f32 = 70.0;

/// A puff's lifetime, in seconds.
pub(super) const LIFE: f32 = 1.4;

/// A cloud of drops, in the body's frame.
pub(super) struct Puff {
    pub born: f64,
    pub origin: DVec2,
    pub height: f32,
    pub velocity: Vec3,
    pub radius: f32,
    pub spin: Vec2,
    /// Whether it is mist, which falls at half of gravity, or large drops.
    pub is_mist: bool,
}

impl Puff {
    /// Returns its world position, and its age from 0 to 1.
    pub fn place(&self, frame: &BodyFrame) -> (Vec3, f32) {
        let seconds = (frame.waves.time - self.born) as f32;
        let fall = if self.is_mist { 0.25 } else { 0.5 } * GRAVITY as f32 * seconds * seconds;
        let flown = self.velocity * seconds - Vec3::Y * fall;
        let start = (self.origin - frame.pose.localize(DVec2::ZERO)).as_vec2();
        let start = Vec3::new(start.x, frame.level + self.height, start.y);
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

/// An atlas of two sprites: mist that is thickest in the middle, and below it scattered drops.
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
            let inside = drops.map(|(at, radius)| 2.0 - 2.0 * at.distance(from_middle) / radius);
            inside.into_iter().fold(0.12 * mist, f32::max)
        };
        [255, 255, 255, (255.0 * alpha) as u8]
    });
    new_image(UVec3::new(SIDE, 2 * SIDE, 1), TextureFormat::Rgba8UnormSrgb, texels.collect())
}
