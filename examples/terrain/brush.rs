//! The brush: where it is, and what it does to the ground.

use bevy::prelude::*;
use bevy_egui::input::EguiWantsInput;
use bevy_swell::stream::{ImageStreams, MeshStreams};

use crate::ground::{Ground, SIDE, TEXELS, covering, texel_place};

#[derive(Resource, Clone, Copy)]
pub struct Brush {
    pub tool: Tool,
    /// Metres.
    pub radius: f32,
    pub color: Srgba,
}

impl Default for Brush {
    fn default() -> Self {
        Self { tool: Tool::Raise, radius: 4.0, color: Srgba::rgb(0.85, 0.45, 0.12) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Raise,
    Lower,
    Paint,
}

/// The brush, held at a place for some seconds.
#[derive(Message, Clone, Copy)]
pub struct Dab {
    pub brush: Brush,
    pub place: Vec2,
    seconds: f32,
}

impl Dab {
    /// The seconds' worth of the brush that reach `place`.
    pub fn strength_at(&self, place: Vec2) -> f32 {
        let inside =
            (1.0 - place.distance_squared(self.place) / self.brush.radius.powi(2)).max(0.0);
        self.seconds * inside * inside
    }

    pub fn paint(&self, color: Srgba, place: Vec2) -> Srgba {
        color.mix(&self.brush.color, (12.0 * self.strength_at(place)).min(1.0))
    }
}

pub fn apply(
    mut dabs: MessageReader<Dab>,
    ground: Res<Ground>,
    mut meshes: MeshStreams,
    mut images: ImageStreams,
) -> Result {
    for dab in dabs.read() {
        let metres_a_second = match dab.brush.tool {
            Tool::Raise => 5.0,
            Tool::Lower => -5.0,
            Tool::Paint => {
                let rect = covering(dab.place, dab.brush.radius, TEXELS);
                for (at, texel) in images.edit::<[u8; 4]>(&ground.texture, rect)?.iter_mut() {
                    *texel = dab.paint(Srgba::from_u8_array(*texel), texel_place(at)).to_u8_array();
                }
                continue;
            }
        };
        let URect { min, max } = covering(dab.place, dab.brush.radius, SIDE);
        for row in min.y..max.y {
            let range = (row * SIDE + min.x) as usize..(row * SIDE + max.x) as usize;
            for position in meshes.edit::<Vec3>(&ground.mesh, Mesh::ATTRIBUTE_POSITION, range)? {
                position.y += metres_a_second * dab.strength_at(position.xz());
            }
        }
    }
    Ok(meshes.recompute_normals(&ground.mesh)?)
}

/// Bevy's own ray cast finds the ground as it has been sculpted.
pub fn follow_pointer(
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    (buttons, egui, time): (Res<ButtonInput<MouseButton>>, Res<EguiWantsInput>, Res<Time>),
    (brush, ground, meshes): (Res<Brush>, Res<Ground>, Query<&Mesh3d>),
    mut ray_cast: MeshRayCast,
    mut gizmos: Gizmos,
    mut dabs: MessageWriter<Dab>,
) {
    let pointer = window.cursor_position().filter(|_| !egui.wants_any_pointer_input());
    let Some(Ok(ray)) = pointer.map(|pointer| camera.0.viewport_to_world(camera.1, pointer)) else {
        return;
    };
    let is_ground = |entity| meshes.get(entity).is_ok_and(|mesh| mesh.0 == ground.mesh);
    let Some((_, hit)) =
        ray_cast.cast_ray(ray, &MeshRayCastSettings::default().with_filter(&is_ground)).first()
    else {
        return;
    };
    let facing = Quat::from_rotation_arc(Vec3::Z, hit.normal.normalize());
    gizmos.circle(Isometry3d::new(hit.point + Vec3::Y * 0.5, facing), brush.radius, Color::WHITE);
    if buttons.pressed(MouseButton::Left) {
        dabs.write(Dab { brush: *brush, place: hit.point.xz(), seconds: time.delta_secs() });
    }
}

/// For a picture: raises a ridge and paints a trail, then keeps touching the ridge's end.
pub fn demonstrate(brush: Res<Brush>, mut dabs: MessageWriter<Dab>, mut started: Local<bool>) {
    let ridge = |share: f32| Vec2::new(-20.0, 14.0).lerp(Vec2::new(-4.0, 20.0), share);
    if !std::mem::replace(&mut *started, true) {
        for share in (0..=60).map(|step| step as f32 / 60.0) {
            dabs.write(Dab {
                brush: Brush { radius: 6.0, ..*brush },
                place: ridge(share),
                seconds: 0.05,
            });
            let trail = Vec2::new(12.0 + 8.0 * (7.0 * share).sin(), 56.0 * share - 28.0);
            dabs.write(Dab {
                brush: Brush { tool: Tool::Paint, ..*brush },
                place: trail,
                seconds: 0.06,
            });
        }
    }
    dabs.write(Dab { brush: *brush, place: ridge(1.0), seconds: 1e-4 });
}
