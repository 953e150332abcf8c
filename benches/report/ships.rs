//! A ship of 200 m: its forces, and what a turret that turns adds to them.

use avian3d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_swell::prelude::*;

use crate::{Times, hulls, timing, upload};

const SIZE: Vec3 = vec3(32.0, 18.0, 200.0);

pub fn forces() -> Times {
    let baseline = upload::yardstick();
    [hulls::step(1, Hull::cuboid(SIZE).unwrap()), baseline]
}

/// A whole step under Avian, with a turret that turns and with one that is still.
pub fn turret() -> Times {
    [0.01, 0.0].map(|turn| {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default(), WaterPlugin))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.finish();
        app.cleanup();
        let mut app = timing::in_one_thread(app);
        app.world_mut().spawn(Water::ocean());
        let hull =
            (RigidBody::Dynamic, Collider::cuboid(SIZE.x, SIZE.y, SIZE.z), ColliderDensity(400.0));
        let ship = app.world_mut().spawn((hull, Buoyancy::default())).id();
        let turret =
            (Collider::cuboid(8.0, 4.0, 12.0), Transform::from_xyz(0.0, 10.9, 60.0), ChildOf(ship));
        let turret = app.world_mut().spawn(turret).id();
        timing::call(|| {
            for _ in 0..8 {
                app.world_mut().get_mut::<Transform>(turret).unwrap().rotate_y(turn);
                app.update();
            }
        }) / 8.0
    })
}
