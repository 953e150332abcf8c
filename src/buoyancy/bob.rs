//! Kinematic floating: fits a plane to five samples of the surface and puts a prop on it.

use bevy::{platform::time::Instant, prelude::*};

use super::prepare::Reporter;
use crate::{
    cpu_time::{CpuTime, WaterStage},
    query::WaterQuery,
    settings::{SettingError, check, limits::HULL_SIZE},
    transforms::{Transforms, world_transform},
};

/// Keeps an entity on the surface, tilted with it. It needs no physics, and makes no waves.
///
/// It sets the height and the tilt of the `Transform`, under any parent, and leaves the game the
/// position and the heading. Where there is no water it does nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, Tilt)]
pub struct Bob {
    /// Metres across the prop: 0.001 to 2,000. It bridges the waves that are shorter.
    pub span: f32,
    /// Metres from the surface up to the entity's origin: -2,000 to 2,000.
    pub height: f32,
    /// How much of the surface's slope it takes, from 0 for a spar to 1 for a raft.
    pub tilt: f32,
}

impl Default for Bob {
    fn default() -> Self {
        Self { span: 1.0, height: 0.0, tilt: 1.0 }
    }
}

impl Bob {
    fn validate(&self) -> Result<(), SettingError> {
        check("span", self.span, HULL_SIZE)?;
        check("height", self.height, -HULL_SIZE.end()..=*HULL_SIZE.end())?;
        check("tilt", self.tilt, 0.0..=1.0)
    }
}

/// The rotation that was last written, and the same without the waves' tilt.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(Component, Clone, Default)]
pub(super) struct Tilt(Option<(Quat, Quat)>);

pub(super) fn bob(
    water: WaterQuery,
    mut props: Query<(Entity, Ref<Bob>, &mut Tilt, Option<&ChildOf>)>,
    mut transforms: ParamSet<(Transforms, Query<&mut Transform>)>,
    mut reporter: Reporter,
    mut cpu_time: ResMut<CpuTime>,
) {
    let start = Instant::now();
    for (entity, bob, mut tilt, parent) in &mut props {
        if let Err(cause) = bob.validate() {
            if bob.is_changed() {
                reporter.refuse(entity, cause);
            }
            continue;
        }
        let frame = parent
            .map_or_else(default, |parent| world_transform(&transforms.p0(), parent.parent()));
        let mut transforms = transforms.p1();
        let Ok(mut transform) = transforms.get_mut(entity) else { continue };
        let position = frame.transform_point(transform.translation);
        let Some(middle) = water.nearest(position) else { continue };

        let reach = (0.4 * bob.span).max(0.05);
        let [east, west, south, north] = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(|side| {
            let sample = water.surface(position.xz() + side * reach)?;
            (sample.body == middle.body).then_some(sample.height)
        });
        // If any outer sample misses this body of water, use the plane at the middle sample.
        let (height, normal) = match (east, west, south, north) {
            (Some(east), Some(west), Some(south), Some(north)) => (
                (east + west + south + north + middle.height) / 5.0,
                Vec3::new(west - east, 2.0 * reach, north - south),
            ),
            _ => (middle.height, middle.normal),
        };

        let up = frame.rotation().inverse() * Vec3::Y;
        // If the game has rotated the prop since the last frame, keep that as a change of heading.
        let level = match (transform.rotation, tilt.0) {
            (rotation, None) => rotation,
            (rotation, Some((written, level))) if rotation == written => level,
            (rotation, Some((_, level))) => {
                let own_up = level.inverse() * up;
                (Quat::from_rotation_arc((rotation * own_up).normalize(), up) * rotation)
                    .normalize()
            }
        };
        let normal =
            frame.rotation().inverse() * Vec3::Y.lerp(normal.normalize(), bob.tilt).normalize();
        let lift = frame
            .affine()
            .inverse()
            .transform_vector3(Vec3::Y * (height + bob.height - position.y));
        if lift.is_finite() && normal.is_finite() {
            transform.translation += lift;
            transform.rotation = Quat::from_rotation_arc(up, normal) * level;
            tilt.0 = Some((transform.rotation, level));
        }
    }
    cpu_time.add_since(WaterStage::Floating, start);
}
