//! Where Bevy's origin lies in a world too large for `f32`.

use bevy::{math::DVec2, prelude::*};

/// The true `(x, z)` of Bevy's origin, in metres, for a game that moves that origin as it goes.
///
/// Endless water keeps to the true world. So when you take a shift off every other transform, add it
/// here and leave the ocean's transform alone, and the waves stay in place however far you travel.
/// Each client can have its own.
///
/// Like a moved transform, it is taken up at the next [`Step`](crate::WaterSystems::Step). So shift
/// just before one, with no query in between.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// # #[derive(Component)] struct Ship;
/// fn recentre(mut origin: ResMut<WaterOrigin>, mut ship: Single<&mut Transform, With<Ship>>) {
///     let shift = ship.translation.with_y(0.0);
///     if shift.length() > 1000.0 {
///         ship.translation -= shift;
///         origin.0 += shift.xz().as_dvec2();
///     }
/// }
/// # let mut app = App::new();
/// app.add_systems(PostUpdate, recentre.before(WaterSystems::Step));
/// ```
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct WaterOrigin(pub DVec2);
