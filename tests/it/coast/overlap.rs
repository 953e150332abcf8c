//! Which body is where.

use super::*;

fn body_at(app: &mut App, x: f32, y: f32) -> Option<(Entity, bool)> {
    app.water(|water| water.sample(vec3(x, y, 0.0)).map(|it| (it.body, it.submerged)))
}

#[test]
fn a_dry_dock_has_no_surface_and_the_sea_carries_on_beside_and_under_it() {
    let (mut app, sea) = with(Water::calm());
    let dock = app.spawn(Water::dry(WaterShape::rectangle(20.0, 10.0), 6.0, 3.0));
    app.update();
    assert!(height(&mut app, 9.9, 0.0).is_none() && height(&mut app, 10.1, 0.0).is_some());
    let found =
        [(0.0, -3.0), (0.0, 9.0), (0.0, -7.0), (11.0, -3.0)].map(|(x, y)| body_at(&mut app, x, y));
    assert_eq!(found, [None, None, Some((sea, true)), Some((sea, true))]);
    assert_eq!(
        app.water(|water| water.cast_ray(Ray3d::new(Vec3::Y * 9.0, Dir3::NEG_Y), 99.0)),
        None
    );

    let kept = app.water(|water| water.snapshot());
    app.world_mut().despawn(dock);
    assert!(height(&mut app, 0.0, 0.0).is_some() && kept.height(Vec2::ZERO).is_none());
}

#[test]
fn a_pool_can_stand_in_a_dry_cave_under_the_sea() {
    let (mut app, sea) = with(Water::calm());
    app.spawn((
        Water::dry(WaterShape::circle(15.0), 10.0, 0.0),
        Transform::from_xyz(0.0, -20.0, 0.0),
    ));
    let pool = app.spawn((
        Water { shape: WaterShape::circle(3.0), depth: 1.0, ..default() },
        Transform::from_xyz(0.0, -28.0, 0.0),
    ));
    app.update();
    assert!(height(&mut app, 0.0, 0.0).unwrap().abs() < 1.0);
    let found = [(8.0, -25.0), (0.0, -25.0), (0.0, -28.5), (0.0, -19.0)]
        .map(|(x, y)| body_at(&mut app, x, y));
    assert_eq!(found, [None, Some((pool, false)), Some((pool, true)), Some((sea, true))]);
}

#[test]
fn a_lock_holds_its_own_level_below_the_seas_only_if_it_displaces() {
    let (mut app, _) = with(Water { shape: WaterShape::Endless, ..default() });
    let lock = app.spawn((
        Water { shape: plus(), depth: 3.0, ..default() },
        Transform::from_xyz(0.0, -2.0, 0.0),
    ));
    app.update();
    assert_eq!(height(&mut app, 8.0, 0.0), Some(0.0));
    app.get_mut::<Water>(lock).overlap = Overlap::Displace { headroom: 4.0 };
    app.update();
    assert_eq!(
        [8.0, 0.0, 16.0].map(|x| height(&mut app, x, 0.0)),
        [Some(-2.0), Some(0.0), Some(0.0)]
    );
    assert_eq!(body_at(&mut app, 8.0, -0.5), Some((lock, false)));
}

#[test]
fn a_pool_keeps_to_a_moving_deck_and_a_lake_above_the_sea_has_its_own_depths() {
    let (mut app, sea) = with(Water::storm());
    let ship = app.spawn(Transform::default());
    let overlap = Overlap::Displace { headroom: 9.0 };
    let pool = Water { shape: WaterShape::rectangle(6.0, 3.0), depth: 1.5, overlap, ..default() };
    let pool = app.spawn((pool, Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(ship)));
    let lake =
        app.spawn((Water { depth: 5.0, ..Water::pond() }, Transform::from_xyz(-90.0, 40.0, 0.0)));
    // Enough of them for the chart to be used.
    (1..9).for_each(|i| {
        _ = app.spawn((Water::default(), Transform::from_xyz(0.0, 0.0, 99.0 * i as f32)))
    });
    for x in (0..100).map(|step| step as f32 * 0.7) {
        app.get_mut::<Transform>(ship).translation.x = x;
        app.update();
        assert_eq!(
            (height(&mut app, x + 2.9, 0.0), body_at(&mut app, x, 0.2)),
            (Some(1.0), Some((pool, true)))
        );
    }
    let found = [37.0, 30.0, -20.0].map(|y| body_at(&mut app, -90.0, y));
    assert_eq!(found, [Some((lake, true)), Some((lake, false)), Some((sea, true))]);
}
