//! What rivers carry, and what dry spaces do not float.

use super::*;
use crate::coast::{beach, point};

#[test]
fn a_log_keeps_within_the_banks_round_a_right_angle_and_arrives_on_time() {
    for (width, speeds, fall, side, hertz) in [
        (8.0, [1.5, 1.5, 1.5], 0.0, 0.0, 64.0),
        (6.0, [1.0, 3.0, 2.0], 2.5, 1.5, 64.0),
        (5.0, [4.0, 4.0, 4.0], 1.0, -1.2, 30.0),
    ] {
        let corners = [[0.0, 0.0], [45.0, 0.0], [50.0, 0.0], [50.0, 5.0], [50.0, 55.0]];
        let speeds = [speeds[0], speeds[1], speeds[1], speeds[1], speeds[2]];
        let points = corners
            .into_iter()
            .zip(speeds)
            .map(|([x, z], speed)| point(x, -fall * (x + z) / 50.0, z, width, speed));
        let river = Water::river(WaterShape::river(points));
        let line = river.shape.centre_line();
        let is_timed =
            |[from, _]: &&[RiverPoint; 2]| from.position.x >= 2.0 && from.position.z < 50.0;
        let legs = line.array_windows().filter(is_timed);
        let expected: f32 = legs
            .map(|[a, b]| a.position.xz().distance(b.position.xz()) / a.speed.midpoint(b.speed))
            .sum();

        let mut tank = Tank::new(river, hertz);
        let level = tank.height(2.0, side);
        let lying = at(2.0, level, side).with_rotation(Quat::from_rotation_z(90_f32.to_radians()));
        let log = tank.launch(Collider::cylinder(0.2, 3.0), 600.0, lying);
        let mut seconds = 0.0;
        while tank.position(log).z < 50.0 {
            tank.run(1.0 / hertz);
            seconds += 1.0 / hertz as f32;
            let position = tank.position(log);
            assert!(
                tank.get::<HullForces>(log).water.is_some() && seconds < 2.0 * expected,
                "lost at {position}"
            );
        }
        println!("{seconds:.1} s, for {expected:.1}");
        assert!((seconds / expected - 1.0).abs() < 0.1);
    }
}

#[test]
fn a_river_carries_a_crate_out_into_a_lake() {
    let mut tank = Tank::new(Water { shape: WaterShape::circle(30.0), ..default() }, 64.0);
    tank.spawn(Water::river(WaterShape::river([
        point(-60.0, 1.0, 0.0, 6.0, 2.0),
        point(-32.0, 0.0, 0.0, 6.0, 2.0),
        point(-20.0, 0.0, 0.0, 6.0, 2.0),
    ])));
    let body = tank.launch(Collider::cuboid(0.8, 0.4, 0.8), 500.0, at(-55.0, 0.9, 0.0));
    let heights = tank.watch(30.0, |tank| tank.position(body));
    assert!(heights.iter().filter(|at| at.x > -32.0).all(|at| at.y.abs() < 0.1));
    assert!(tank.position(body).x > -24.0 && tank.get::<LinearVelocity>(body).length() < 0.5);
}

#[test]
fn nothing_floats_in_a_dry_dock_or_under_a_beach_and_a_pool_in_a_dock_floats_its_own() {
    let mut tank = Tank::new(Water { bed: beach(0.1, Vec2::splat(400.0)), ..flat() }, 64.0);
    tank.spawn((Water::dry(WaterShape::circle(10.0), 9.0, 2.0), at(-150.0, 0.0, 0.0)));
    let pool = tank.spawn((
        Water { shape: WaterShape::circle(2.0), depth: 2.0, ..default() },
        at(-150.0, -5.0, 0.0),
    ));
    let starts =
        [at(-143.0, -1.0, 0.0), at(30.0, -1.0, 0.0), at(-150.0, -5.0, 0.0), at(-100.0, -1.0, 0.0)];
    let bodies = starts.map(|start| tank.launch(Collider::sphere(0.3), 500.0, start));
    tank.run(0.3);
    assert_eq!(
        bodies.map(|body| tank.get::<HullForces>(body).water),
        [None, None, Some(pool), Some(tank.water)]
    );
}

#[test]
fn a_ship_floats_on_the_sea_whatever_pool_and_dry_hold_it_carries() {
    let mut tank = Tank::calm(64.0);
    let ship = tank.launch(Collider::cuboid(8.0, 2.0, 20.0), 500.0, at(0.0, 0.0, 0.0));
    tank.spawn((Water::dry(WaterShape::rectangle(7.0, 19.0), 0.9, 1.0), ChildOf(ship)));
    tank.spawn((
        Water { shape: WaterShape::circle(2.0), ..default() },
        at(0.0, 0.3, 0.0),
        ChildOf(ship),
    ));
    tank.run(3.0);
    assert!(
        tank.position(ship).y.abs() < 0.01
            && tank.get::<HullForces>(ship).water == Some(tank.water)
    );
}
