//! Times the forces on hulls that ride the default ocean.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_swell::prelude::*;

use crate::{
    clock::{Cost, Stopwatch},
    timing,
};

/// The mean time of `WaterSystems::Float`, with the sea's transforms, as the bodies ride the waves.
pub fn step(count: u32, hull: Hull) -> Cost {
    #[derive(Resource)]
    struct Tally(Stopwatch, Cost);

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, WaterPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(Tally(Stopwatch::start(), Cost::default()))
        .add_systems(
            FixedPostUpdate,
            (
                (|mut tally: ResMut<Tally>| tally.0 = Stopwatch::start())
                    .before(WaterSystems::Float),
                (|mut tally: ResMut<Tally>| tally.1 = tally.1 + tally.0.read(), integrate)
                    .chain()
                    .after(WaterSystems::Float),
            ),
        );
    let mut app = timing::in_one_thread(app);
    app.world_mut().spawn(Water::ocean());
    let mass = 400.0 * hull.volume();
    let inertia = Mat3::IDENTITY * mass * hull.volume().powf(2.0 / 3.0) / 6.0
        * (hull.volume() / 5e3).max(1.0);
    for index in 0..count {
        let transform =
            Transform::from_xyz((index % 32) as f32 * 6.1, 0.0, (index / 32) as f32 * 6.1);
        app.world_mut().spawn((
            Buoyancy::default(),
            hull.clone(),
            HullMotion { transform, mass, inertia, ..default() },
        ));
    }
    (0..128).for_each(|_| app.update());
    app.world_mut().resource_mut::<Tally>().1 = Cost::default();
    (0..512).for_each(|_| app.update());

    let mut forces = app.world_mut().query::<&HullForces>();
    let afloat = forces.iter(app.world()).filter(|forces| (0.1..0.8).contains(&forces.submerged));
    assert!(afloat.count() as u32 >= count - count / 20);
    app.world().resource::<Tally>().1 / 512.0
}

fn integrate(mut bodies: Query<(&mut HullMotion, &HullForces)>, time: Res<Time>) {
    for (body, forces) in &mut bodies {
        let (body, dt) = (body.into_inner(), time.delta_secs());
        body.linear_velocity += (forces.force / body.mass + body.gravity) * dt;
        body.angular_velocity += forces.torque / body.inertia.x_axis.x * dt;
        body.transform.translation += body.linear_velocity * dt;
        body.transform.rotation = (Quat::from_scaled_axis(body.angular_velocity * dt)
            * body.transform.rotation)
            .normalize();
    }
}
