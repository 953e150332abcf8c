//! Queries of chosen bodies, and the wind and breaking that they give.

use super::*;
use crate::coast::beach;

#[test]
fn a_filter_leaves_bodies_out_of_every_question() {
    let (mut app, sea) = with(flat());
    let tank = app.spawn((Water { depth: 1.0, ..default() }, Transform::from_xyz(0.0, 5.0, 0.0)));
    app.spawn((Water::dry(WaterShape::circle(3.0), 4.0, 1.0), Transform::from_xyz(50.0, 0.0, 0.0)));
    app.update();
    app.water(|water| {
        let (snapshot, down) = (water.snapshot(), Ray3d::new(Vec3::Y * 9.0, Dir3::NEG_Y));
        let (only_sea, mut heights) = (water.only(sea), [None; 2]);
        assert_eq!((water.height(Vec2::ZERO), water.height(Vec2::X * 50.0)), (Some(5.0), None));
        only_sea.heights(&[Vec2::ZERO, Vec2::X * 50.0], &mut heights);
        assert_eq!(heights, [Some(0.0); 2]);
        assert_eq!(only_sea.sample(Vec3::Y * 4.5).unwrap().body, sea);
        assert_eq!(only_sea.cast_ray(down, 99.0).unwrap().body, sea);
        assert_eq!(snapshot.filter(|body| body != tank).surface(Vec2::ZERO).unwrap().body, sea);
        assert_eq!(water.only(tank).height(Vec2::X * 40.0), None);
    });
}

#[test]
fn the_wind_is_the_seas_and_rises_with_the_weather() {
    let (mut app, body) = with(Water { sea: Some(Sea::wind(6.0)), ..Water::ocean() });
    assert!((sample(&mut app, 0.0, 0.0).wind.length() - 6.0).abs() < 1e-3);
    app.get_mut::<Water>(body).change_weather(Sea::wind(20.0), 10.0);
    app.update();
    let speeds = [5.0, 11.0]
        .map(|time| app.water(|water| water.at(time).surface(Vec2::ZERO).unwrap().wind.length()));
    assert!((speeds[0] - 13.0).abs() < 1.0 && (speeds[1] - 20.0).abs() < 1e-3, "{speeds:?}");
    assert_eq!(sample(&mut with(flat()).0, 0.0, 0.0).wind, Vec3::ZERO);
}

#[test]
fn water_breaks_in_a_storm_and_in_the_surf_and_not_in_a_calm() {
    let share = |water: Water, area: Rect| {
        let points = scatter(2000, 1.0).into_iter().map(|at| area.center() + at * area.size());
        let breaking: Vec<_> = with(water)
            .0
            .water(|water| points.filter_map(|at| Some(water.surface(at)?.breaking)).collect());
        assert!(breaking.iter().all(|it| (0.0..=1.0).contains(it)));
        breaking.iter().filter(|it| **it > 0.3).count() as f32 / breaking.len() as f32
    };
    let (open, surf) =
        (Rect::new(-500.0, -300.0, 0.0, 300.0), Rect::new(-40.0, -300.0, -10.0, 300.0));
    let shore = Water { bed: beach(0.04, Vec2::splat(900.0)), ..Water::ocean() };
    let shares = [share(Water::calm(), open), share(Water::storm(), open), share(shore, surf)];
    assert!(shares[0] < 0.002 && (0.01..0.4).contains(&shares[1]) && shares[2] > 0.1, "{shares:?}");
}
